! OpenMP maps pointer components and their sections on every directive, and leaves nothing behind.
! flags: -acc -mp=gpu -O2
program main
  use openacc
  type slab
    real(8), pointer :: v(:) => null(), w(:, :) => null()
    integer :: k = 3
  end type
  type(slab) :: s
  real(8), pointer :: v(:)
  allocate(s%v(0:99), s%w(4, 100))
  s%v = 0; s%w = 0; v => s%v
  !$omp target teams distribute parallel do map(tofrom: s%v(10:19))
  do i = 10, 19
    s%v(i) = s%k + lbound(s%v, 1)
  end do
  !$omp target data map(to: s%v) map(from: s%w(2, :))
  !$omp target teams distribute parallel do
  do i = 1, 100
    s%w(2, i) = s%v(i - 1)
  end do
  !$omp end target data
  if (sum(s%w) /= 30 .or. .not. associated(s%v, v)) error stop 1
  !$omp target enter data map(to: s, s%v)
  !$omp target enter data map(to: s%w)
  !$omp target
  s%v(0) = s%w(2, 11) + 1; s%k = 9
  !$omp end target
  !$omp target exit data map(delete: s%w)
  !$omp target exit data map(from: s%v)
  !$omp target exit data map(from: s)
  if (s%v(0) /= 4 .or. s%k /= 9 .or. acc_is_present(s%k, 4) .or. acc_is_present(v)) error stop 2
end program
