! A component that is mapped after its structure has that clause's values, and leaves with the matching exit.
! flags: -mp=gpu
program main
  type grid
    integer :: n
    integer, allocatable :: a(:)
  end type
  type(grid) :: x
  x%a = [1, 2]
  !$omp target enter data map(alloc: x)
  !$omp target enter data map(to: x%a)
  !$omp target
  x%a = x%a + 1
  !$omp end target
  !$omp target exit data map(from: x%a)
  !$omp target exit data map(delete: x)
  if (any(x%a /= [2, 3])) stop 1
end program
