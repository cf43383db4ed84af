! A `class` array moves whole elements of its dynamic type: as a variable, a dummy, a section or a component.
! flags: -acc
module shapes
  type shape
    integer :: sides
  end type
  type, extends(shape) :: box
    real(8) :: corners(8)
  end type
  type scene
    class(shape), allocatable :: parts(:)
  end type
contains
  subroutine grow(d)
    class(shape) :: d(:)
    !$acc parallel loop copy(d)
    do i = 1, size(d)
      d(i)%sides = d(i)%sides + 1
    end do
  end subroutine

  real(8) function corner(one)
    class(shape) :: one
    select type (one)
    type is (box)
      corner = one%corners(8)
      one%corners(8) = corner + 1
    end select
  end function
end module

program main
  use shapes
  class(shape), allocatable :: a(:)
  type(scene) :: s
  allocate (a(6), source=box(3, 1))

  !$acc parallel loop
  do i = 1, 6
    a(i)%sides = a(i)%sides + 1
  end do
  call grow(a)
  if (any(a%sides /= 5)) stop 1

  !$acc enter data copyin(a)
  if (corner(a(6)) /= 1) stop 2
  !$acc parallel loop default(present)
  do i = 1, 6
    a(i)%sides = i
  end do
  !$acc update self(a(2:3))
  if (any(a%sides /= [5, 2, 3, 5, 5, 5])) stop 3
  !$acc exit data copyout(a)
  if (corner(a(6)) /= 1 .or. a(6)%sides /= 6) stop 4

  !$acc enter data copyin(s)
  allocate (s%parts(4), source=box(3, 1))
  !$acc enter data copyin(s%parts)
  !$acc parallel loop present(s)
  do i = 1, 4
    s%parts(i)%sides = i
  end do
  !$acc exit data copyout(s%parts)
  !$acc exit data delete(s)
  if (any(s%parts%sides /= [1, 2, 3, 4])) stop 5
end program
