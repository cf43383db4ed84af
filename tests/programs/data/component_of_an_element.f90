! A region may name a component of an element of an allocatable or assumed-shape array, and use the element's others.
! flags: -acc -mp=gpu -O2
module blocks
  implicit none
  type block
    integer :: n
    real :: w(4)
    real, allocatable :: x(:), a
  end type
contains
  subroutine add(g, k)
    type(block) :: g(:)
    integer :: k, i
    !$acc parallel loop copy(g(k)%x(2:3)) copyin(g(k)%w, g(k)%a)
    do i = 2, 3
      g(k)%x(i) = g(k)%x(i) + g(k)%n*g(k)%w(i)*g(k)%a
    end do
  end subroutine
end module

program main
  use blocks
  implicit none
  type(block), allocatable :: g(:)
  integer :: k, i
  allocate (g(3))
  do k = 1, 3
    g(k) = block(k, 1, [0, 0, 0, 0], 1)
    !$acc parallel loop copy(g(k)%x)
    do i = 1, 4
      g(k)%x(i) = g(k)%x(i) + g(k)%n
    end do
    !$omp target teams distribute parallel do map(g(k)%x)
    do i = 1, 4
      g(k)%x(i) = g(k)%x(i) + g(k)%n
    end do
    call add(g, k)
    if (any(g(k)%x /= k*[2, 3, 3, 2])) error stop 1
  end do
end program
