! A clause may name a component of an optional dummy, and does nothing if that is absent.
! flags: -acc -mp=gpu
module sums
  type source
    real, allocatable :: v(:)
    real :: w(8)
  end type
contains
  real function added(x, y)
    type(source), optional :: x
    class(source), optional :: y
    real :: a(8)
    integer :: i
    !$acc parallel loop copyin(x%v, y%v)
    do i = 1, 8
      a(i) = 1
      if (present(x)) a(i) = x%v(i)
      if (present(y)) a(i) = a(i) + y%v(i)
    end do
    !$acc enter data copyin(x%v(1:8), x%w)
    !$acc update device(x%w)
    !$acc kernels present(x%v, x%w)
    if (present(x)) a = a + x%v + x%w
    !$acc end kernels
    !$acc exit data delete(x%v(1:8), x%w)
    !$omp target teams distribute parallel do map(to: x%v)
    do i = 1, 8
      if (present(x)) a(i) = a(i) + x%v(i)
    end do
    added = sum(a) / 8
  end function
end module

program main
  use sums
  type(source) :: x
  allocate (x%v(8), source=3.0)
  x%w = 1
  if (added(x, x) /= 13) stop 1
  if (added(x) /= 10) stop 2
  if (added(y=x) /= 4) stop 3
  if (added() /= 1) stop 4
end program
