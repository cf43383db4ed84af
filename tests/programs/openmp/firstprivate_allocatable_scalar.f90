! A firstprivate allocatable scalar has the host's value.
! flags: -mp=gpu -O2
program scalar
  implicit none
  integer, allocatable :: scale
  integer :: i, products(4)
  scale = 3
  !$omp target teams distribute parallel do firstprivate(scale)
  do i = 1, 4
    products(i) = scale*i
  end do
  if (any(products /= [3, 6, 9, 12])) error stop 1
end program
