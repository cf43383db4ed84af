! The part of an assumed-size array that a loop is sure to use is copied, unless it is present.
! flags: -stdpar=gpu -O2
subroutine outer_sum(n, lda, a, x, y)
  implicit none
  integer :: n, lda, i, j
  real :: a(lda, *), x(*), y(0:*)
  do concurrent (j = 2:n, i = 2:n)
    a(i, j) = x(i - 1) + y(j)
  end do
end subroutine

subroutine axpy(n, x, step, y)
  implicit none
  integer :: n, step, i
  real :: x(*), y(*)
  do concurrent (i = 1:n)
    y(i) = y(i) + x(1 + (i - 1) * step)
  end do
end subroutine

program p
  implicit none
  real :: a(6, 4), x(8), y(8)
  integer :: i
  a = 0
  x = [(i, i = 1, 8)]
  y = 10 * x
  call outer_sum(4, 6, a, x, y)
  call outer_sum(1, 6, a, x, y)
  if (a(2, 2) /= 31 .or. a(4, 4) /= 53 .or. sum(a) /= 378) error stop 1
  call axpy(4, x, 2, y)
  if (any(y(:5) /= [11, 23, 35, 47, 50])) error stop 2
  !$acc data copy(y)
  call axpy(2, x, 0, y(7))
  if (y(8) /= 80) error stop 3
  !$acc end data
  if (y(8) /= 81) error stop 4
end program
