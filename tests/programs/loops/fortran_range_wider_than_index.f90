! A loop with a step runs each iteration when its range, with one more step, does not fit in its index.
! flags: -acc -mp=gpu -O2
program wide
  implicit none
  integer :: i, last, rounds, step
  integer(2) :: short, top
  last = 2147000000; step = 1000000; top = 30000
  rounds = 0
  !$acc parallel loop reduction(+:rounds)
  do i = 1, last, step
    rounds = rounds + 1
  end do
  if (rounds /= 2147) error stop 1
  rounds = 0
  !$omp target teams distribute parallel do reduction(+:rounds)
  do short = top, -top, -999_2
    rounds = rounds + 1
  end do
  if (rounds /= 61) error stop 2
end program
