! Under OpenMP, dummies and pointers with gaps move only their elements, also with no clause and when optional.
! flags: -mp=gpu -O2
module m
contains
  subroutine work(x, y, z)
    real(8) :: x(:, :)
    real(8), optional :: y(:)
    real(8), pointer :: z(:)
    !$omp target enter data map(alloc: x)
    !$omp target teams distribute parallel do map(from: y)
    do j = 1, size(x, 2)
      x(:, j) = 1; z(j) = z(j) + 3
      if (present(y)) y(j) = 2
    end do
    !$omp target update from(x(:, 1:3:2))
    !$omp target exit data map(from: x)
  end subroutine
end module
program main
  use m
  real(8), target :: a(6, 9) = 10
  real(8), pointer :: z(:)
  z => a(5, :)
  call work(a(1:2, :), z=z)
  call work(a(1:2, :), a(4, :), z)
  if (any(sum(a, 1) /= 1 + 1 + 10 + 2 + 16 + 10)) error stop 2
end program
