! cuSOLVER's dense routines. Arrays and `info` are device addresses, as `host_data` gives them.
module cusolverDn
  use, intrinsic :: iso_c_binding, only: c_ptr
  use cublas_base
  implicit none
  private :: c_ptr
  integer(4), parameter :: CUSOLVER_STATUS_SUCCESS = 0
  integer(4), parameter :: CUSOLVER_EIG_MODE_NOVECTOR = 0
  integer(4), parameter :: CUSOLVER_EIG_MODE_VECTOR = 1

  type, bind(c) :: cusolverDnHandle
    type(c_ptr) :: handle
  end type

  interface
    integer(4) function cusolverDnCreate(handle) bind(c, name='cusolverDnCreate')
      import
      type(cusolverDnHandle) :: handle
    end function
    integer(4) function cusolverDnDestroy(handle) bind(c, name='cusolverDnDestroy')
      import
      type(cusolverDnHandle), value :: handle
    end function
    integer(4) function cusolverDnSetStream(handle, stream) bind(c, name='cusolverDnSetStream')
      import
      type(cusolverDnHandle), value :: handle
      integer(8), value :: stream
    end function
    integer(4) function cusolverDnGetStream(handle, stream) bind(c, name='cusolverDnGetStream')
      import
      type(cusolverDnHandle), value :: handle
      integer(8) :: stream
    end function
    integer(4) function cusolverDnSgetrf_bufferSize(handle, m, n, a, lda, lwork) bind(c, &
        name='cusolverDnSgetrf_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      real(4), target, dimension(*) :: a
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnSgetrf(handle, m, n, a, lda, work, ipiv, info) bind(c, name='cusolverDnSgetrf')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      real(4), target, dimension(*) :: a, work
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnSgetrs(handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info) bind(c, &
        name='cusolverDnSgetrs')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: trans, n, nrhs, lda, ldb
      real(4), target, dimension(*) :: a, b
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnSsyevd_bufferSize(handle, jobz, uplo, n, a, lda, w, lwork) bind(c, &
        name='cusolverDnSsyevd_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda
      real(4), target, dimension(*) :: a, w
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnSsyevd(handle, jobz, uplo, n, a, lda, w, work, lwork, info) bind(c, &
        name='cusolverDnSsyevd')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda, lwork
      real(4), target, dimension(*) :: a, w, work
      integer(4), target :: info
    end function
    integer(4) function cusolverDnDgetrf_bufferSize(handle, m, n, a, lda, lwork) bind(c, &
        name='cusolverDnDgetrf_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      real(8), target, dimension(*) :: a
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnDgetrf(handle, m, n, a, lda, work, ipiv, info) bind(c, name='cusolverDnDgetrf')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      real(8), target, dimension(*) :: a, work
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnDgetrs(handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info) bind(c, &
        name='cusolverDnDgetrs')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: trans, n, nrhs, lda, ldb
      real(8), target, dimension(*) :: a, b
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnDsyevd_bufferSize(handle, jobz, uplo, n, a, lda, w, lwork) bind(c, &
        name='cusolverDnDsyevd_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda
      real(8), target, dimension(*) :: a, w
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnDsyevd(handle, jobz, uplo, n, a, lda, w, work, lwork, info) bind(c, &
        name='cusolverDnDsyevd')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda, lwork
      real(8), target, dimension(*) :: a, w, work
      integer(4), target :: info
    end function
    integer(4) function cusolverDnCgetrf_bufferSize(handle, m, n, a, lda, lwork) bind(c, &
        name='cusolverDnCgetrf_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      complex(4), target, dimension(*) :: a
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnCgetrf(handle, m, n, a, lda, work, ipiv, info) bind(c, name='cusolverDnCgetrf')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      complex(4), target, dimension(*) :: a, work
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnCgetrs(handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info) bind(c, &
        name='cusolverDnCgetrs')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: trans, n, nrhs, lda, ldb
      complex(4), target, dimension(*) :: a, b
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnCheevd_bufferSize(handle, jobz, uplo, n, a, lda, w, lwork) bind(c, &
        name='cusolverDnCheevd_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda
      complex(4), target, dimension(*) :: a
      real(4), target, dimension(*) :: w
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnCheevd(handle, jobz, uplo, n, a, lda, w, work, lwork, info) bind(c, &
        name='cusolverDnCheevd')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda, lwork
      complex(4), target, dimension(*) :: a, work
      real(4), target, dimension(*) :: w
      integer(4), target :: info
    end function
    integer(4) function cusolverDnZgetrf_bufferSize(handle, m, n, a, lda, lwork) bind(c, &
        name='cusolverDnZgetrf_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      complex(8), target, dimension(*) :: a
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnZgetrf(handle, m, n, a, lda, work, ipiv, info) bind(c, name='cusolverDnZgetrf')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: m, n, lda
      complex(8), target, dimension(*) :: a, work
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnZgetrs(handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info) bind(c, &
        name='cusolverDnZgetrs')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: trans, n, nrhs, lda, ldb
      complex(8), target, dimension(*) :: a, b
      integer(4), target, dimension(*) :: ipiv
      integer(4), target :: info
    end function
    integer(4) function cusolverDnZheevd_bufferSize(handle, jobz, uplo, n, a, lda, w, lwork) bind(c, &
        name='cusolverDnZheevd_bufferSize')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda
      complex(8), target, dimension(*) :: a
      real(8), target, dimension(*) :: w
      integer(4) :: lwork
    end function
    integer(4) function cusolverDnZheevd(handle, jobz, uplo, n, a, lda, w, work, lwork, info) bind(c, &
        name='cusolverDnZheevd')
      import
      type(cusolverDnHandle), value :: handle
      integer(4), value :: jobz, uplo, n, lda, lwork
      complex(8), target, dimension(*) :: a, work
      real(8), target, dimension(*) :: w
      integer(4), target :: info
    end function
  end interface
end module
