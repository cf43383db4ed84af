! A total needs no clause inside a block that has an automatic array, and a scalar that only atomics add to is private.
! flags: -acc -O2
program main
  implicit none
  integer :: i, j, n, total, own, counts(100)
  n = 5 + command_argument_count()
  total = 0
  !$acc parallel loop gang
  do i = 1, 100
    block
      integer :: work(n)
      work = i
      !$acc loop vector
      do j = 1, n
        total = total + work(j)
      end do
    end block
  end do
  if (total /= 5050 * n) error stop 1

  counts = 0
  !$acc parallel loop gang vector copy(counts)
  do i = 1, 100
    if (mod(i, 2) == 0) then
      own = i
      !$acc atomic update
      own = own + 1
      counts(i) = own
    end if
  end do
  if (sum(counts) /= 2600) error stop 2
end program
