! The last loop of a collapsed nest may have a bound that changes with the parallel loop around the nest.
! flags: -acc -stdpar=gpu -O2
program p
  implicit none
  integer :: a(9, 2, 3), n(3), i, j, k
  a = 0
  n = [4, 0, 9]
  do concurrent (k = 1:3)
    do concurrent (j = 1:2, i = 1:n(k))
      a(i, j, k) = a(i, j, k) + 1
    end do
  end do
  !$acc parallel loop
  do k = 1, 3
    !$acc loop collapse(2)
    do j = 1, 2
      do i = 1, n(k)
        a(i, j, k) = a(i, j, k) + 1
      end do
    end do
  end do
  if (sum(a) /= 52 .or. any(a(:4, :, 1) /= 2) .or. any(a(:, :, 3) /= 2)) error stop 1
end program
