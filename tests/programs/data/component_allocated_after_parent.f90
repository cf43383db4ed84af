! A component that was allocated after its parent was copied in is named.
! flags: -acc -O2
! refused with: `g%u` is not present
program main
  type grid
    real(8), allocatable :: u(:)
  end type
  type(grid) :: g
  !$acc enter data copyin(g)
  allocate(g%u(50))
  !$acc parallel loop
  do i = 1, 50
    g%u(i) = i
  end do
  if (sum(g%u) /= 1275) error stop 2
end program
