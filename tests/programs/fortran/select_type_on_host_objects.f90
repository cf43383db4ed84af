! Device code tells the type of a `class` object that the host made.
! flags: -acc -mp=gpu -O2
module shapes
  type shape
    integer :: sides = 1
  end type
  type, extends(shape) :: polygon
  end type
  type, extends(polygon) :: square
    integer :: width = 5
  end type
  type, extends(polygon) :: triangle
  end type
contains
  integer function code_of(s)
    !$acc routine seq
    class(shape) :: s
    select type (s)
    type is (square)
      code_of = s%width
    class is (polygon)
      code_of = 3
    class default
      code_of = s%sides
    end select
  end function

  subroutine check(s, expected)
    class(shape) :: s
    integer :: expected, codes(3)
    !$acc serial copyin(s) copyout(codes(1:1))
    codes(1) = code_of(s)
    !$acc end serial
    !$omp target map(to: s) map(from: codes(2:2))
    codes(2) = code_of(s)
    !$omp end target
    !$acc enter data copyin(s)
    !$acc serial default(present) copyout(codes(3:3))
    codes(3) = code_of(s)
    !$acc end serial
    !$acc exit data delete(s)
    if (any(codes /= expected)) error stop 1
  end subroutine
end module

program main
  use shapes
  type(shape) :: plain
  type(square) :: four
  type(triangle) :: three
  call check(plain, 1)
  call check(four, 5)
  call check(three, 3)
end program
