! An absent optional argument stays absent in `private` and `reduction`.
! flags: -acc -O2
program absent
  implicit none
  integer :: counts(3) = 0, total = 0, work(2), more(2)
  if (rounds_with() /= 0) error stop 1
  if (rounds_with(counts, total, work, more) /= 160 .or. counts(2) /= 40 .or. total /= 40) error stop 2
contains
  integer function rounds_with(counts, total, work, more) result(rounds)
    integer, optional :: counts(:), total, work(2), more(:)
    integer :: i
    rounds = 0
    !$acc parallel loop private(work, more) reduction(+:counts, rounds)
    do i = 1, 40
      if (present(counts)) counts(2) = counts(2) + 1
      if (present(work)) then
        work = 1
        rounds = rounds + work(1)
      end if
      if (present(more)) then
        more = 1
        rounds = rounds + 1 + sum(more)
      end if
    end do
    !$acc parallel loop reduction(+:total)
    do i = 1, 40
      if (present(total)) total = total + 1
    end do
  end function
end program
