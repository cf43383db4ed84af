! A `class` scalar, array or dummy in a clause stands for its data.
! flags: -mp=gpu
module shapes
  type shape
    integer :: sides
  end type
  type, extends(shape) :: box
    real(8) :: corners(8)
  end type
contains
  subroutine grow(d)
    class(shape) :: d(:)
    !$omp target teams distribute parallel do map(tofrom: d)
    do i = 1, size(d)
      d(i)%sides = d(i)%sides + 1
    end do
  end subroutine
end module

program main
  use shapes
  class(shape), allocatable :: a(:), one
  allocate (a(6), one, source=box(3, 1))
  call grow(a)
  !$omp target enter data map(to: a, one)
  a(6)%sides = 0
  one%sides = 0
  !$omp target
  a(6)%sides = a(6)%sides + one%sides
  !$omp end target
  !$omp target update from(a)
  if (any(a%sides /= [4, 4, 4, 4, 4, 7])) stop 1
  !$omp target exit data map(release: a) map(from: one)
  if (one%sides /= 3) stop 2
end program
