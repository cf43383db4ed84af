! cuFFT's plans give right transforms, with a layout, with null() for it, and with a work area of the program's own.
program main
  use cufft
  use openacc
  implicit none
  complex(8) :: z(16), spectrum(3, 2), wide(4, 3)
  real(8) :: x(4, 2)
  integer(1), allocatable :: work(:)
  integer :: plan, n(2), bytes
  z = 1
  x = reshape([1, 1, 1, 1, 1, 0, -1, 0], [4, 2])
  wide = 1
  wide(3:, :) = 7
  !$acc data copy(z, wide) copyin(x) copyout(spectrum)
  call ok(cufftPlan1d(plan, 16, CUFFT_Z2Z, 1))
  call ok(cufftSetStream(plan, acc_get_cuda_stream(1)))
  !$acc host_data use_device(z)
  call ok(cufftExecZ2Z(plan, z, z, CUFFT_FORWARD))
  !$acc end host_data
  !$acc wait(1)
  call ok(cufftDestroy(plan))

  n = [4, 0]
  call ok(cufftCreate(plan))
  call ok(cufftSetAutoAllocation(plan, 0))
  call ok(cufftMakePlanMany(plan, 1, n(1), null(), 1, 4, null(), 1, 3, CUFFT_D2Z, 2, bytes))
  allocate(work(bytes + 16))
  !$acc data create(work)
  !$acc host_data use_device(x, spectrum, work)
  call ok(cufftSetWorkArea(plan, work))
  call ok(cufftExecD2Z(plan, x, spectrum))
  !$acc end host_data
  !$acc end data
  call ok(cufftDestroy(plan))

  n = [3, 2]
  call ok(cufftPlanMany(plan, 2, n, [3, 4], 1, 12, [3, 4], 1, 12, CUFFT_Z2Z, 1))
  !$acc host_data use_device(wide)
  call ok(cufftExecZ2Z(plan, wide, wide, CUFFT_INVERSE))
  !$acc end host_data
  !$acc end data
  call ok(cufftDestroy(plan))
  if (abs(z(1) - 16) + sum(abs(z(2:))) > 1d-12) error stop 'one dimension'
  if (sum(abs([spectrum] - [4, 0, 0, 0, 2, 0])) > 1d-12) error stop 'batch'
  if (sum(abs([wide(:2, :)] - [6, 0, 0, 0, 0, 0])) > 1d-12) error stop 'layout'
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= CUFFT_SUCCESS) error stop int(status)
  end subroutine
end program
