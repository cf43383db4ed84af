! A section of a component of fixed size may stand beside other components.
! flags: -acc -mp=gpu
program main
  type state
    real :: w(8)
    integer :: n
  end type
  type(state) :: x
  x = state(1, 2)
  !$acc serial copyin(x%n) copy(x%w(2:3))
  x%w(2) = x%w(3) + x%n
  !$acc end serial
  !$omp target map(x%n, x%w(2:3))
  x%w(3) = x%w(2) + x%n
  !$omp end target
  !$acc enter data copyin(x%w(2:4))
  !$acc parallel loop present(x%w(2:4))
  do i = 2, 4
    x%w(i) = x%w(i) + 1
  end do
  !$acc exit data copyout(x%w(2:4))
  if (any(x%w(1:5) /= [1, 4, 6, 2, 1])) stop 1
end program
