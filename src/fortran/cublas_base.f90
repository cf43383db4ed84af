! cuBLAS's handle and constants. Programs get these from the modules cublas, cublas_v2 and cusolverDn.
module cublas_base
  use, intrinsic :: iso_c_binding, only: c_ptr
  implicit none
  private :: c_ptr
  integer(4), parameter :: CUBLAS_STATUS_SUCCESS = 0
  integer(4), parameter :: CUBLAS_OP_N = 0
  integer(4), parameter :: CUBLAS_OP_T = 1
  integer(4), parameter :: CUBLAS_OP_C = 2
  integer(4), parameter :: CUBLAS_FILL_MODE_LOWER = 0
  integer(4), parameter :: CUBLAS_FILL_MODE_UPPER = 1
  integer(4), parameter :: CUBLAS_POINTER_MODE_HOST = 0
  integer(4), parameter :: CUBLAS_POINTER_MODE_DEVICE = 1

  type, bind(c) :: cublasHandle
    type(c_ptr) :: handle
  end type

  interface
    integer(4) function cublasInit() bind(c, name='cublasInit')
    end function
    integer(4) function cublasShutdown() bind(c, name='cublasShutdown')
    end function
    integer(4) function cublasGetError() bind(c, name='cublasGetError')
    end function
    integer(4) function cublasSetKernelStream(stream) bind(c, name='cublasSetKernelStream')
      integer(8), value :: stream
    end function
    integer(4) function cublasCreate(handle) bind(c, name='cublasCreate_v2')
      import
      type(cublasHandle) :: handle
    end function
    integer(4) function cublasDestroy(handle) bind(c, name='cublasDestroy_v2')
      import
      type(cublasHandle), value :: handle
    end function
    integer(4) function cublasSetStream(handle, stream) bind(c, name='cublasSetStream_v2')
      import
      type(cublasHandle), value :: handle
      integer(8), value :: stream
    end function
    integer(4) function cublasGetStream(handle, stream) bind(c, name='cublasGetStream_v2')
      import
      type(cublasHandle), value :: handle
      integer(8) :: stream
    end function
    integer(4) function cublasSetPointerMode(handle, mode) bind(c, name='cublasSetPointerMode_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: mode
    end function
  end interface
end module
