! The modules of nvfortran that call CUDA's libraries. What they include is generated from libraries.txt, and calls/ has
! the C behind every interface. Arrays are device addresses, as `host_data` gives them.
module cuda_base
  use, intrinsic :: iso_c_binding, only: c_devptr => c_ptr, c_null_devptr => c_null_ptr
  implicit none
  integer(4), parameter :: cuda_stream_kind = 8
  integer(4), parameter :: cuda_count_kind = 8
  include "cuda_base_lib.h"
end module

module cudafor
  use, intrinsic :: iso_c_binding
  use cuda_base
  implicit none

  ! calls/cudafor.c fills it by position.
  type cudaDeviceProp
    sequence
    character(256) :: name
    integer(8) :: totalGlobalMem, sharedMemPerBlock, sharedMemPerMultiprocessor, totalConstMem, memPitch
    integer(8) :: textureAlignment
    integer(4) :: major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor
    integer(4) :: maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim(3), maxGridSize(3)
    integer(4) :: clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, pciDomainID, pciBusID, pciDeviceID
    integer(4) :: deviceOverlap, asyncEngineCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory
    integer(4) :: computeMode, concurrentKernels, ECCEnabled, unifiedAddressing, managedMemory
  end type

  include "cudafor_lib.h"

  ! A count is of elements, or of bytes if only c_ptrs are given.
  interface
    integer(4) function cudaGetDeviceProperties(prop, device) bind(c, name='gpuld_cudaGetDeviceProperties')
      type(*), target, intent(inout) :: prop(..)
      type(*), intent(in) :: device(..)
    end function
    integer(4) function cudaMemcpy(dst, src, count, kdir) bind(c, name='gpuld_cudaMemcpy')
      type(*), target :: dst(..), src(..)
      type(*), intent(in) :: count(..)
      type(*), intent(in), optional :: kdir(..)
    end function
    integer(4) function cudaMemcpyAsync(dst, src, count, kdir, stream) bind(c, name='gpuld_cudaMemcpyAsync')
      type(*), target :: dst(..), src(..)
      type(*), intent(in) :: count(..)
      type(*), intent(in), optional :: kdir(..), stream(..)
    end function
    integer(4) function cudaMemset(devptr, value, count) bind(c, name='gpuld_cudaMemset')
      type(*), target :: devptr(..)
      type(*), intent(in) :: value(..), count(..)
    end function
    integer(4) function cudaMemsetAsync(devptr, value, count, stream) bind(c, name='gpuld_cudaMemsetAsync')
      type(*), target :: devptr(..)
      type(*), intent(in) :: value(..), count(..), stream(..)
    end function
  end interface

  ! bind(c) allows no such result.
  interface cudaGetErrorString
    function gpuld_error_string(code) result(text)
      type(*), intent(in) :: code(..)
      character(:), allocatable :: text
    end function
  end interface
  private :: gpuld_error_string
end module

module cublas_base
  use, intrinsic :: iso_c_binding, only: c_ptr
  use cuda_base
  implicit none
  private :: c_ptr
  include "cublas_base_lib.h"

  ! These are about the thread's own handle, which the routines that take none use.
  interface
    type(cublasHandle) function cublasGetHandle() bind(c, name='gpuld_cublasGetHandle')
      import
    end function
    integer(4) function cublasInit() bind(c, name='gpuld_cublasInit')
    end function
    integer(4) function cublasShutdown() bind(c, name='gpuld_cublasShutdown')
    end function
    integer(4) function cublasGetError() bind(c, name='gpuld_cublasGetError')
    end function
    integer(4) function cublasSetKernelStream(stream) bind(c, name='gpuld_cublasSetKernelStream')
      type(*), intent(in) :: stream(..)
    end function
  end interface
end module

module cublas_handles
  use, intrinsic :: iso_c_binding, only: c_ptr
  use cublas_base
  implicit none
  private :: c_ptr
  include "cublas_handles_lib.h"
end module

! cublasDgemm takes the arguments of BLAS, and cublasDgemm_v2 a handle. dgemm itself runs where its arrays are.
module cublas
  use cublas_handles
  include "cublas_names.h"
  implicit none
  include "cublas_lib.h"
end module

! Every routine takes a handle, with or without `_v2` in its name.
module cublas_v2
  use cublas_base
  include "cublas_v2_names.h"
end module

module cufft
  use cuda_base
  implicit none
  include "cufft_lib.h"
end module

module curand
  use, intrinsic :: iso_c_binding, only: c_ptr
  use cuda_base
  implicit none
  private :: c_ptr
  include "curand_lib.h"
end module

module cusolverDn
  use, intrinsic :: iso_c_binding, only: c_ptr
  use cublas_base
  implicit none
  private :: c_ptr
  include "cusolverDn_lib.h"
end module

module cusparse
  use, intrinsic :: iso_c_binding
  use cuda_base
  implicit none
  include "cusparse_lib.h"
end module
