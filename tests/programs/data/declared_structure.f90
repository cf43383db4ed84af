! The components of a structure under `declare` reach the device too.
! flags: -acc -O2
module m
  type grid
    real(8), allocatable :: u(:)
  end type
  type(grid) :: g
  !$acc declare create(g)
end module
program main
  use m
  real(8) :: x(50) = 1
  allocate(g%u(50))
  !$acc update device(g)
  !$acc parallel loop
  do i = 1, 50
    g%u(i) = x(i)
  end do
  if (any(g%u /= 1)) error stop 2
end program
