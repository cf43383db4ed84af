! A region has the value that a component had when its structure was mapped, or says that it was left out.
! flags: -mp=gpu
! or refused with: `x%a` is not present on the device(.|\n)*-gpu=deepcopy
program main
  type grid
    real, allocatable :: a(:)
  end type
  type(grid) :: x
  real :: seen
  x%a = [1, 1]
  !$omp target map(to: x)
  x%a = 7
  !$omp end target
  if (x%a(1) /= 1) stop 1
  !$omp target data map(to: x)
  x%a = 5
  call look
  !$omp end target data
  if (seen /= 1) stop 2
contains
  subroutine look
    !$omp target map(from: seen)
    seen = x%a(1)
    !$omp end target
  end subroutine
end program
