! Only OpenACC's `declare` follows `allocate`. Under `declare target` a `map` copies, though the file has both models.
! flags: -mp=gpu -acc -stdpar -O2
module mapped
  real, allocatable :: a(:), scalar
  !$omp declare target(a, scalar)
end module

module followed
  real, allocatable :: a(:), Other(:)
  !$acc declare create(A, other(:))
end module

program main
  use mapped
  use followed, only: b => a, other
  use openacc
  implicit none
  integer :: i
  allocate (a(4), scalar)
  allocate (b(4), other(4))
  if (acc_is_present(a) .or. .not. (acc_is_present(b) .and. acc_is_present(other))) stop 1
  a = 1
  scalar = 1
  !$omp target teams distribute parallel do map(tofrom: a) map(to: scalar)
  do i = 1, 4
    a(i) = a(i) + scalar
  end do
  if (any(a /= 2)) stop 2
  !$acc parallel loop copy(a)
  do i = 1, 4
    a(i) = a(i) + 1
  end do
  if (any(a /= 3)) stop 3
  !$acc parallel loop
  do i = 1, 4
    a(i) = a(i) + 1
  end do
  if (any(a /= 4)) stop 4
  do concurrent(i=1:4)
    a(i) = a(i) + 1
  end do
  if (any(a /= 5)) stop 5
end program
