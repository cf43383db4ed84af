! The host computes a limit that the body changes, that a host function gives, or that lies beside a mapped component.
! flags: -acc -O2
module grids
  type grid
    integer :: n
    integer, allocatable :: a(:)
  end type
  integer :: ghosts = 2
contains
  integer function last(g)
    type(grid) :: g
    last = g%n + ghosts
  end function
end module

program main
  use grids
  type(grid) :: g
  integer :: i, total
  g%n = 300
  allocate (g%a(302), source=0)
  !$acc enter data create(g)
  !$acc enter data copyin(g%a)
  !$acc parallel loop present(g%a)
  do i = 1, g%n
    g%a(i) = 1
  end do
  !$acc update device(g%n)
  total = 0
  !$acc parallel loop present(g) reduction(+:total)
  do i = 1, last(g)
    total = total + g%a(i) + 1
  end do
  if (total /= 602) error stop 1
  !$acc parallel loop present(g)
  do i = 1, g%n
    !$acc atomic
    g%n = g%n - 1
  end do
  !$acc update self(g%n)
  if (g%n /= 0) error stop 2
end program
