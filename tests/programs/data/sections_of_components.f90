! Sections with gaps of fixed, allocatable and pointer components move only their own elements.
! flags: -acc -O2
program main
  implicit none
  type grid
    integer :: fixed(4, 5)
    integer, allocatable :: own(:, :)
    integer, pointer :: lent(:)
  end type
  type(grid) :: g
  integer, target :: store(3, 5)
  integer :: j
  allocate(g%own(4, 5))
  g%lent => store(2, :)
  g%fixed = 0; g%own = 0; store = 0
  !$acc data copyin(g) copyout(g%own(2, :), g%lent)
  !$acc parallel loop present(g)
  do j = 1, 5
    g%fixed(:, j) = j
    g%own(2, j) = j
    g%lent(j) = j
  end do
  g%own(3, :) = 7; store(3, :) = 7
  !$acc update self(g%fixed(2:3, :))
  !$acc end data
  if (any(sum(g%fixed, 2) /= [0, 15, 15, 0])) error stop 1
  if (any(sum(g%own, 2) /= [0, 15, 35, 0])) error stop 2
  if (any(sum(store, 2) /= [0, 15, 35])) error stop 3
end program
