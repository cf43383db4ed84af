! The mask of a `do concurrent` is computed for all iterations before any of them runs.
! flags: -stdpar=gpu -O2
! most launches: 4
program p
  implicit none
  integer :: a(100, 3), b(4), i, j, n
  n = 100
  a = 1
  do concurrent (j = 3:1:-2, i = 2:n, a(i - 1, j) > 0)
    a(i, j) = -1
  end do
  if (any(a(2:, ::2) /= -1) .or. any(a(:, 2) /= 1) .or. any(a(1, :) /= 1)) error stop 1
  b = 1
  do concurrent (i = 2:4, b(i - 1) > 0)
    b(i) = 0
  end do
  if (sum(b) /= 1) error stop 2
end program
