! The host calls of nvfortran's cudafor that OpenACC code uses, as interfaces to cudart. There is no object to link.
module cudafor
  use, intrinsic :: iso_c_binding, only: c_devptr => c_ptr, c_ptr, c_null_ptr
  implicit none
  integer(4), parameter :: cuda_stream_kind = 8
  integer(4), parameter :: cuda_count_kind = 8
  integer(4), parameter :: cudaSuccess = 0
  integer(4), parameter :: cudaErrorNotReady = 600
  integer(4), parameter :: cudaStreamDefault = 0
  integer(4), parameter :: cudaStreamNonBlocking = 1

  type, bind(c) :: cudaEvent
    type(c_ptr) :: handle
  end type

  interface
    integer(4) function cudaGetDeviceCount(count) bind(c, name='cudaGetDeviceCount')
      integer(4) :: count
    end function
    integer(4) function cudaGetDevice(device) bind(c, name='cudaGetDevice')
      integer(4) :: device
    end function
    integer(4) function cudaSetDevice(device) bind(c, name='cudaSetDevice')
      integer(4), value :: device
    end function
    integer(4) function cudaDeviceSynchronize() bind(c, name='cudaDeviceSynchronize')
    end function
    integer(4) function cudaGetLastError() bind(c, name='cudaGetLastError')
    end function
    integer(4) function cudaPeekAtLastError() bind(c, name='cudaPeekAtLastError')
    end function
    integer(4) function cudaDriverGetVersion(version) bind(c, name='cudaDriverGetVersion')
      integer(4) :: version
    end function
    integer(4) function cudaRuntimeGetVersion(version) bind(c, name='cudaRuntimeGetVersion')
      integer(4) :: version
    end function
    integer(4) function cudaMemGetInfo(free, total) bind(c, name='cudaMemGetInfo')
      integer(8) :: free, total
    end function
    integer(4) function cudaStreamCreate(stream) bind(c, name='cudaStreamCreate')
      integer(8) :: stream
    end function
    integer(4) function cudaStreamCreateWithFlags(stream, flags) bind(c, name='cudaStreamCreateWithFlags')
      integer(8) :: stream
      integer(4), value :: flags
    end function
    integer(4) function cudaStreamDestroy(stream) bind(c, name='cudaStreamDestroy')
      integer(8), value :: stream
    end function
    integer(4) function cudaStreamSynchronize(stream) bind(c, name='cudaStreamSynchronize')
      integer(8), value :: stream
    end function
    integer(4) function cudaStreamQuery(stream) bind(c, name='cudaStreamQuery')
      integer(8), value :: stream
    end function
    integer(4) function cudaStreamWaitEvent(stream, event, flags) bind(c, name='cudaStreamWaitEvent')
      import
      integer(8), value :: stream
      type(cudaEvent), value :: event
      integer(4), value :: flags
    end function
    integer(4) function cudaEventCreate(event) bind(c, name='cudaEventCreate')
      import
      type(cudaEvent) :: event
    end function
    integer(4) function cudaEventDestroy(event) bind(c, name='cudaEventDestroy')
      import
      type(cudaEvent), value :: event
    end function
    integer(4) function cudaEventRecord(event, stream) bind(c, name='cudaEventRecord')
      import
      type(cudaEvent), value :: event
      integer(8), value :: stream
    end function
    integer(4) function cudaEventSynchronize(event) bind(c, name='cudaEventSynchronize')
      import
      type(cudaEvent), value :: event
    end function
    integer(4) function cudaEventElapsedTime(milliseconds, first, last) bind(c, name='cudaEventElapsedTime')
      import
      real(4) :: milliseconds
      type(cudaEvent), value :: first, last
    end function
  end interface
end module
