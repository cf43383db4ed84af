! OpenMP's map clauses move exactly the elements of a section, a dummy or a pointer with gaps.
! flags: -mp=gpu -O2
program main
  implicit none
  integer, target :: a(4, 9)
  integer, pointer :: p(:)
  integer :: j
  a = 0
  p => a(4, :)
  !$omp target data map(from: a(2, :), p)
  !$omp target teams distribute parallel do
  do j = 1, 9
    a(2, j) = 2
    p(j) = 4
  end do
  call raise(a(1, 9:1:-1))
  a(3, :) = 3
  p => a(3, 1:2)
  !$omp end target data
  if (any(sum(a, 2) /= [9, 18, 27, 36])) error stop
contains
  subroutine raise(x)
    integer :: x(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      x(i) = x(i) + 1
    end do
  end subroutine
end program
