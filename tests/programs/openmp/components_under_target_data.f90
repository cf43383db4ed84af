! A `target data` around regions maps a structure's allocatable components with it, under any GCC.
! flags: -mp=gpu
program main
  type grid
    real, allocatable :: a(:)
  end type
  type(grid) :: x
  x%a = [1, 1]
  !$omp target data map(x)
  x%a = 5
  !$omp target
  x%a(1) = x%a(1) + x%a(2)
  !$omp end target
  !$omp end target data
  if (any(x%a /= [2, 1])) stop 1
end program
