! cuRAND's generators fill arrays on the device with the numbers that they give on the host.
program main
  use curand
  implicit none
  type(curandGenerator) :: device, host
  real :: x(4096), y(4096)
  real(8) :: normal(4096)
  call ok(curandCreateGenerator(device, CURAND_RNG_PSEUDO_XORWOW))
  call ok(curandCreateGeneratorHost(host, CURAND_RNG_PSEUDO_XORWOW))
  call ok(curandSetPseudoRandomGeneratorSeed(device, 42))
  call ok(curandSetPseudoRandomGeneratorSeed(host, 42_8))
  !$acc data copyout(x, normal)
  !$acc host_data use_device(x, normal)
  call ok(curandGenerate(device, x, size(x)))
  call ok(curandGenerateNormal(device, normal, size(normal), 10.0, 0.5))
  !$acc end host_data
  !$acc end data
  call ok(curandGenerateUniform(host, y, size(y)))
  if (any(abs(x - y) > 1e-6) .or. abs(sum(x) / size(x) - 0.5) > 0.05) error stop 'uniform'
  if (abs(sum(normal) / size(normal) - 10) > 0.05 .or. maxval(abs(normal - 10)) > 3) error stop 'normal'
  call ok(curandDestroyGenerator(device))
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= CURAND_STATUS_SUCCESS) error stop int(status)
  end subroutine
end program
