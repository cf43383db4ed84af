! Under default(present), a component whose data is absent is named.
! flags: -acc -O2
! refused with: `g%u` is not present
program main
  type grid
    real(8), allocatable :: u(:)
  end type
  type(grid) :: g
  allocate(g%u(50))
  !$acc enter data copyin(g)
  !$acc parallel loop default(present)
  do i = 1, 50
    g%u(i) = i
  end do
  error stop 2
end program
