! A region may use a class object under both its declared and its dynamic type, with their components.
! flags: -acc -mp=gpu -O2
module shapes
  type base
    real(8), allocatable :: u(:)
  end type
  type, extends(base) :: child
    real(8) :: d = 3
    real(8), allocatable :: w(:)
  end type
contains
  subroutine apply(s)
    class(base) :: s
    select type (c => s)
    type is (child)
      !$acc parallel loop
      do i = 1, 100
        s%u(i) = c%d * c%w(i)
      end do
      !$omp target teams distribute parallel do
      do i = 1, 100
        c%w(i) = c%u(i) + 1
      end do
    end select
  end subroutine
end module
program main
  use shapes
  type(child) :: s
  allocate(s%u(100), s%w(100), source=2d0)
  call apply(s)
  if (any(s%u /= 6) .or. any(s%w /= 7)) error stop 2
end program
