! A `loop` directive on the host is ignored, in a procedure that also has a compute construct.
! flags: -acc -O2
program p
  implicit none
  integer :: a(8), i, round, total
  a = 0; total = 0
  !$acc loop seq
  do round = 1, 3
    !$acc parallel loop
    do i = 1, 8
      a(i) = a(i) + round
    end do
  end do
  !$acc loop gang reduction(+:total)
  do i = 8, 1, -1
    total = total + a(i)
  end do
  if (total /= 48) error stop 1
end program
