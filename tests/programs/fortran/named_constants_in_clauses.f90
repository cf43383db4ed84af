! A named constant may stand in any data clause, and is never copied back.
! flags: -acc -mp=gpu -O2
module constants
  implicit none
  integer, parameter :: n = 3
  real, parameter :: w(n) = [1, 2, 4], half = 0.5
  real :: offset = 10
  !$acc declare copyin(n, offset, half)
contains
  subroutine add(a, b)
    real :: a(n), b(n)
    integer :: i
    !$acc update device(b)
    !$acc parallel loop present(b)
    do i = 1, n
      a(i) = a(i) + b(i)
    end do
  end subroutine
end module
program p
  use constants
  implicit none
  integer, parameter :: own = 2, table(2) = [5, 6]
  !$acc declare copyin(own, table)
  real :: a(n)
  integer :: i
  !$acc data copy(w, n) copyin(own)
  !$acc update device(n, w)
  !$acc parallel loop present(w, half) firstprivate(own) copyout(a)
  do i = 1, n
    a(i) = w(i) * half + own + offset + table(min(i, own))
  end do
  call add(a, w)
  !$acc end data
  !$omp target teams distribute parallel do map(to: w, n) map(tofrom: a)
  do i = 1, n
    a(i) = a(i) - w(i)
  end do
  if (any(a /= [17.5, 19.0, 20.0])) error stop 1
end program
