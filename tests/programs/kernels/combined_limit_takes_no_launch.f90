! A `kernels loop` reads a limit on the device in the loop's own launch.
! flags: -acc -O2
! most launches: 3
program main
  type grid
    integer :: n, k(2)
  end type
  type(grid) :: g
  real :: a(100)
  a = 0; g = grid(1, 1)
  !$acc data copyin(g)
  !$acc serial
  g%n = 30; g%k(2) = 20
  !$acc end serial
  !$acc kernels loop
  do i = 1, g%n
    a(i) = 1
  end do
  !$acc kernels loop
  do i = 1, g%k(2)
    a(i) = a(i) + 1
  end do
  !$acc end data
  if (sum(a) /= 50) error stop 1
end program
