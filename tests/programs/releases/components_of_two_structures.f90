! Each component in a construct's clauses keeps its own bounds.
! flags: -acc
program main
  type source
    real, allocatable :: v(:)
  end type
  type(source) :: x, y
  allocate (x%v(8), source=3.0)
  allocate (y%v(-3:8), source=4.0)
  call add(x, y)
  if (any(x%v /= 7)) stop 1
contains
  subroutine add(x, y)
    type(source) :: x, y
    !$acc parallel loop copy(x%v) copyin(y%v)
    do i = 1, 8
      x%v(i) = x%v(i) + y%v(i)
    end do
  end subroutine
end program
