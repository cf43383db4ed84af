! A constant range is counted rightly, or refused where gfortran has already counted it wrongly.
! flags: -acc
! or refused with: overflows its index; use a wider kind
program overflows
  implicit none
  integer :: i, rounds
  rounds = 0
  !$acc parallel loop reduction(+:rounds)
  do i = 1, 2147000000, 1000000
    rounds = rounds + 1
  end do
  if (rounds /= 2147) error stop 1
end program
