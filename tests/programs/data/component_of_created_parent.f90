! A component of a structure that was only created is copied.
! flags: -acc -O2
program main
  type grid
    real(8), allocatable :: u(:)
  end type
  type(grid) :: g
  allocate(g%u(50))
  !$acc enter data create(g)
  !$acc parallel loop
  do i = 1, 50
    g%u(i) = i
  end do
  if (sum(g%u) /= 1275) error stop 2
end program
