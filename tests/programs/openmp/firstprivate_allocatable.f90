! Each thread changes its own copy of a firstprivate allocatable.
! flags: -mp=gpu -O2
! or refused with: needs GCC 13
program main
  implicit none
  integer, allocatable :: work(:)
  integer :: i, total
  allocate(work(3))
  work = 2
  total = 0
  !$omp target teams distribute parallel do firstprivate(work) reduction(+: total)
  do i = 1, 400
    work(1) = i
    total = total + work(1) + work(2) - i
  end do
  if (total /= 800 .or. work(1) /= 2) error stop 1
end
