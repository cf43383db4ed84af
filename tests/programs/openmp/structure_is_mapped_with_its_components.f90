! A derived type takes its allocatable components to the device and back, at any depth, and each has the right count.
! flags: -mp=gpu -gpu=deepcopy
module types
  type shape
    integer :: sides
  end type
  type, extends(shape) :: box
    real(8) :: corners(8)
  end type
  type row
    integer, allocatable :: v(:)
  end type
  type grid
    integer :: n
    integer, allocatable :: a(:), unused(:), one
    type(row), allocatable :: rows(:)
    class(shape), allocatable :: shapes(:)
    character(:), allocatable :: name
  end type
contains
  subroutine fill(x, value)
    type(grid) :: x
    integer :: value
    x%a = value
    x%one = value
    x%rows(2)%v = value
    x%shapes(3)%sides = value
    x%name(2:2) = char(value)
  end subroutine

  subroutine expect(x, value, code)
    type(grid) :: x
    integer :: value, code
    if (any([x%a, x%one, x%rows(2)%v, x%shapes(3)%sides, ichar(x%name(2:2))] /= value)) stop code
  end subroutine

  subroutine step(x)
    type(grid) :: x
    !$omp target
    x%a = x%a + 1
    x%one = x%one + 1
    x%rows(2)%v = x%rows(2)%v + 1
    x%shapes(3)%sides = x%shapes(3)%sides + 1
    x%name(2:2) = char(ichar(x%name(2:2)) + 1)
    !$omp end target
  end subroutine

  subroutine fetch(x)
    type(grid) :: x
    !$omp target update from(x)
  end subroutine
end module

program main
  use types
  type(grid) :: x
  type(row), allocatable :: many(:)
  allocate (x%a(4), x%one, x%rows(2))
  allocate (x%rows(2)%v(3))
  allocate (box :: x%shapes(3))
  x%name = 'grid'

  call fill(x, 1)
  !$omp target enter data map(to: x)
  call fill(x, 50)
  call step(x)
  call expect(x, 50, 1)
  call fetch(x)
  call expect(x, 2, 2)
  call fill(x, 10)
  !$omp target update to(x)
  !$omp target enter data map(to: x)
  call step(x)
  !$omp target exit data map(from: x)
  call expect(x, 10, 3)
  !$omp target exit data map(from: x)
  call expect(x, 11, 4)

  !$omp target data map(tofrom: x)
  call fill(x, 50)
  call step(x)
  !$omp end target data
  call expect(x, 12, 5)

  !$omp target map(to: x)
  x%a = 0
  !$omp end target
  call expect(x, 12, 6)

  !$omp target enter data map(to: x) if(x%one < 0)
  call step(x)
  call expect(x, 13, 7)

  allocate (many(3))
  many(2)%v = [1, 2]
  !$omp target enter data map(to: many)
  many(2)%v = 0
  !$omp target
  many(2)%v = many(2)%v + 1
  !$omp end target
  !$omp target exit data map(from: many)
  if (any(many(2)%v /= [2, 3])) stop 8
end program
