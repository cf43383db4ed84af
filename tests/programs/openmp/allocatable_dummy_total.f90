! A target region reduces into an integer allocatable dummy.
! flags: -mp=gpu -O2
module sums
contains
  subroutine add(total)
    integer, allocatable :: total
    integer :: i
    !$omp target teams distribute parallel do reduction(+:total)
    do i = 1, 100
      total = total + i
    end do
  end subroutine
end module

program main
  use sums
  integer, allocatable :: total
  total = 1
  call add(total)
  if (total /= 5051) error stop 1
end program
