! Under `declare target`, a scalar allocatable or pointer leads to the data that `map` has made present.
! flags: -mp=gpu -O2
module mapped
  real, allocatable :: s
  real, pointer :: p
  !$omp declare target(s, p)
contains
  real function total()
    !$omp declare target
    total = s + p
  end function
end module

program main
  use mapped
  real :: x
  allocate (s, p, source=1.0)
  !$omp target map(from: x) map(to: s, p)
  x = s + p
  !$omp end target
  if (x /= 2) stop 1
  p = 2
  !$omp target enter data map(to: s, p)
  !$omp target map(from: x)
  x = total()
  s = 5
  !$omp end target
  !$omp target update from(s)
  if (x /= 3 .or. s /= 5) stop 2
end program
