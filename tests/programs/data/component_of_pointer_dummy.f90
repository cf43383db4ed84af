! A component of a pointer, allocatable or optional dummy can be in a clause alone.
! flags: -acc -O2
module m
  type t
    integer :: n = 5
    real(8), allocatable :: u(:)
  end type
contains
  subroutine work(x, y, z)
    type(t), pointer :: x
    type(t), allocatable :: y
    class(t), optional :: z
    !$acc parallel loop copy(x%u, y%u)
    do i = 1, 5
      x%u(i) = x%n; y%u(i) = y%n
    end do
    !$acc parallel loop
    do i = 1, 5
      if (present(z)) z%u(i) = z%n
    end do
  end subroutine
end module
program main
  use m
  type(t), pointer :: x
  type(t), allocatable :: y
  type(t) :: z
  allocate(x, y); allocate(x%u(5), y%u(5), z%u(5))
  call work(x, y)
  call work(x, y, z)
  if (sum(x%u + y%u + z%u) /= 75) error stop 2
end program
