! OpenMP maps, updates and releases a structure's allocatable components with it, at any depth.
! flags: -mp=gpu -O2
! needs: GCC 15
program components
  implicit none
  type row
    integer, allocatable :: cells(:)
  end type
  type table
    type(row), allocatable :: rows(:)
    integer, allocatable :: unused(:), total
  end type
  type(table) :: t
  integer :: i, step
  allocate (t%rows(3), t%total)
  do i = 1, 3
    t%rows(i)%cells = [i, 10*i]
  end do
  step = 2
  !$omp target teams distribute parallel do map(tofrom: t)
  do i = 1, 3
    t%rows(i)%cells(2) = t%rows(i)%cells(2) + step
  end do
  if (any(t%rows(3)%cells /= [3, 32])) error stop 1

  !$omp parallel num_threads(1)
  !$omp target enter data map(to: t)
  !$omp end parallel
  t%rows(1)%cells = -1
  !$omp target
  t%total = t%rows(1)%cells(2) + t%rows(2)%cells(1)
  !$omp end target
  !$omp target exit data map(from: t)
  if (t%total /= 14 .or. any(t%rows(1)%cells /= [1, 12])) error stop 2

  t%rows(2)%cells = 5
  !$omp target data map(to: t)
  !$omp target
  t%total = t%rows(2)%cells(1)
  !$omp end target
  !$omp target update from(t%total)
  !$omp end target data
  if (t%total /= 5) error stop 3
end program
