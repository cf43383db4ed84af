! A component of an element may be entered alone, and a region still uses the element's others.
! flags: -mp=gpu -O2
program main
  implicit none
  type block
    integer :: n
    real, allocatable :: x(:)
  end type
  type(block), allocatable :: g(:)
  integer :: k, i
  allocate (g(3))
  do k = 1, 3
    g(k) = block(k, [1, 1, 1, 1])
    !$omp target enter data map(to: g(k)%x)
    !$omp target teams distribute parallel do
    do i = 1, 4
      g(k)%x(i) = g(k)%x(i) + g(k)%n
    end do
    !$omp target exit data map(from: g(k)%x)
    if (any(g(k)%x /= k + 1)) error stop 1
  end do
end program
