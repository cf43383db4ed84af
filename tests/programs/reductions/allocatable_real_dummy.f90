! A reduction on a real allocatable dummy, which gfortran cannot translate, is refused at its line.
! flags: -acc -O2
! refused with: allocatable dummy argument; reduce into a local variable
module sums
contains
  subroutine add(total)
    real, allocatable :: total
    integer :: i
    !$acc parallel loop reduction(+:total) &
    !$acc gang vector
    do i = 1, 100
      total = total + i
    end do
  end subroutine
end module

program main
  use sums
  real, allocatable :: total
  total = 1
  call add(total)
  if (total /= 5051) error stop 1
end program
