! Each iteration has its own copy of a local array or structure that all of them define and then use.
! flags: -stdpar=gpu -mp=gpu -O2 -Werror
module work
  implicit none
  type pair
    real :: x, y
  end type
contains
  pure subroutine powers(x, t)
    real, intent(in) :: x
    real, intent(out) :: t(3)
    t = [x, x * x, x * x * x]
  end subroutine
  subroutine run(n, m, a, b)
    integer :: n, m, i, j, l, is_open(7), round
    real :: a(n, n), b(n), automatic(m), passed(3), kept(n)
    type(pair) :: q
    !$omp target enter data map(alloc: is_open)
    do concurrent (j = 1:n, i = 1:n)
      is_open(:) = 1
      if (i == 1) is_open(3) = 0
      if (j == n) is_open(5) = 0
      a(i, j) = sum(is_open)
    end do
    !$omp target exit data map(delete: is_open)
    do round = 1, 2
      do concurrent (i = 1:n)
        do l = 1, m
          automatic(l) = i * l
        end do
        call powers(real(i), passed)
        q%x = automatic(m); q%y = passed(2)
        kept(i) = q%x + q%y
      end do
    end do
    b = kept
  end subroutine
end module
program p
  use work
  implicit none
  real :: a(40, 40), b(40)
  integer :: i
  call run(40, 5, a, b)
  if (sum(a) /= 7 * 1600 - 80 .or. a(1, 40) /= 5) error stop 1
  if (any(b /= [(5 * i + i * i, i = 1, 40)])) error stop 2
end program
