! cudafor's calls give right values, with numbers of any kind.
program main
  use cudafor
  use openacc
  implicit none
  integer :: count, device, warp, i, numbers(6)
  integer(cuda_stream_kind) :: stream
  integer(cuda_count_kind) :: free, total
  real :: milliseconds, a(8), b(8)
  type(cudaEvent) :: first, last
  type(cudaDeviceProp) :: prop
  type(cudaGraph) :: graph
  type(cudaGraphExec) :: exec
  type(c_devptr) :: block
  character(256) :: name
  call ok(cudaGetDeviceCount(count))
  if (count /= acc_get_num_devices(acc_device_nvidia)) error stop 'count'
  call ok(cudaSetDevice(0))
  call ok(cudaGetDevice(device))
  call ok(cudaMemGetInfo(free, total))
  if (device /= 0 .or. free <= 0 .or. free > total) error stop 'memory'

  call ok(cudaGetDeviceProperties(prop, device))
  call ok(cudaDeviceGetAttribute(warp, cudaDevAttrWarpSize, device))
  call acc_get_property_string(device, acc_device_nvidia, acc_property_name, name)
  if (prop%name /= name .or. prop%totalGlobalMem /= total) error stop 'name'
  if (warp /= 32 .or. prop%warpSize /= 32 .or. prop%major < 7 .or. prop%sharedMemPerBlock /= 49152) error stop 'limits'
  if (any(prop%maxThreadsDim /= [1024, 1024, 64]) .or. prop%unifiedAddressing /= 1) error stop 'order'

  call ok(cudaStreamCreate(stream))
  call ok(cudaEventCreate(first))
  call ok(cudaEventCreate(last))
  call ok(cudaEventRecord(first, 0))
  a = [(i, i = 1, 8)]
  !$acc data copyout(b, numbers)
  !$acc host_data use_device(b, numbers)
  call ok(cudaMemset(b, 0, 8))
  call ok(cudaMemset(b(7), 2.5, 2))
  call ok(cudaMemcpy(b, a, 2))
  call ok(cudaMemcpyAsync(b(3), a(5), 2, stream))
  call ok(cudaMemsetAsync(numbers, -1, 6, stream))
  !$acc end host_data
  call ok(cudaEventRecord(last, stream))
  call ok(cudaStreamWaitEvent(acc_get_cuda_stream(1), last, 0))
  !$acc wait(1)
  !$acc end data
  if (any(b /= [1.0, 2.0, 5.0, 6.0, 0.0, 0.0, 2.5, 2.5]) .or. any(numbers /= -1)) error stop 'copies'
  milliseconds = -1
  call ok(cudaEventElapsedTime(milliseconds, first, last))
  if (milliseconds < 0 .or. milliseconds > 1e6) error stop 'time'

  call ok(cudaMalloc(block, sizeof(a)))
  call ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal))
  call ok(cudaMemsetAsync(block, 0, sizeof(a), stream))
  call ok(cudaStreamEndCapture(stream, graph))
  call ok(cudaGraphInstantiate(exec, graph, 0))
  call ok(cudaMemcpy(block, a, 8, cudaMemcpyHostToDevice))
  call ok(cudaGraphLaunch(exec, stream))
  call ok(cudaMemcpy(b, block, 8))
  if (any(b /= 0)) error stop 'graph'
  call ok(cudaFree(block))
  call ok(cudaStreamDestroy(stream))
  if (cudaGetErrorString(cudaSetDevice(99)) /= 'invalid device ordinal') error stop 'message'
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= cudaSuccess) error stop cudaGetErrorString(status)
  end subroutine
end program
