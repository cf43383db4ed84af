! Where a structure is mapped alone, a procedure that maps its component also copies it back.
! flags: -mp=gpu -cpp
program main
  type box
    integer, allocatable :: v(:)
  end type
  type(box) :: b
  integer :: i
  b%v = [1, 2, 3]
#if __GNUC__ < 15
  !$omp target enter data map(to: b)
#endif
  call enter(b%v)
  !$omp target teams distribute parallel do
  do i = 1, 3
    b%v(i) = 2*b%v(i)
  end do
  call leave(b%v)
  if (any(b%v /= [2, 4, 6])) stop 1
contains
  subroutine enter(v)
    integer :: v(3)
    !$omp target enter data map(to: v)
  end subroutine

  subroutine leave(v)
    integer :: v(3)
    !$omp target exit data map(from: v)
  end subroutine
end program
