! Where an associate name hides an array of structures, `p%x` is a component of one structure.
! flags: -acc -O2
program main
  type box
    integer, allocatable :: x(:)
  end type
  type(box) :: p(3)
  integer :: i
  p(2)%x = [1, 2, 3]
  associate (p => p(2))
    !$acc parallel loop copy(p%x)
    do i = 1, 3
      p%x(i) = 2*p%x(i)
    end do
  end associate
  if (any(p(2)%x /= [2, 4, 6])) error stop 1
end program
