! A clause for a component adds its copies to those of its structure, in either order.
! flags: -mp=gpu -O2
program main
  implicit none
  type part
    real, allocatable :: x(:)
  end type
  type state
    real, allocatable :: in(:), out(:)
    type(part) :: inner
  end type
  type(state) :: s
  integer :: i
  s%in = [1, 1, 1, 1]
  s%out = [0, 0, 0, 0]
  s%inner%x = [0, 0]

  !$omp target teams distribute parallel do map(to: s) map(from: s%out)
  do i = 1, 4
    s%out(i) = s%in(i) + i
  end do
  if (sum(s%out) /= 14) error stop 1

  !$omp target map(tofrom: s%inner%x) map(to: s)
  s%inner%x(2) = s%inner%x(2) + 5
  !$omp end target
  if (sum(s%inner%x) /= 5) error stop 2

  !$omp target data map(alloc: s) map(to: s%in) map(from: s%out(2:3))
  !$omp target teams distribute parallel do
  do i = 2, 3
    s%out(i) = 10*s%in(i)
  end do
  !$omp end target data
  if (any(s%out /= [2, 10, 10, 5])) error stop 3
end program
