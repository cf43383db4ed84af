! A structure and its allocatable component are mapped one after the other, as codes written for nvfortran do.
! flags: -mp=gpu -O2
program main
  implicit none
  type box
    integer :: n
    real(8), allocatable :: v(:)
  end type
  type(box) :: b
  integer :: i
  allocate(b%v(100))
  b%n = 100
  b%v = 1
  !$omp target enter data map(to: b)
  !$omp target enter data map(to: b%v)
  b%v = -1
  !$omp target teams distribute parallel do
  do i = 1, b%n
    b%v(i) = b%v(i) + i
  end do
  !$omp target exit data map(from: b%v)
  !$omp target exit data map(delete: b)
  if (b%v(50) /= 51) error stop 1
end
