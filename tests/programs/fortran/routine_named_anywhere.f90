! `routine(name)` may come before the procedure's definition, and may name one that nothing declares.
! flags: -acc -O2
module helpers
  implicit none
  !$acc routine(triple) seq
  interface
    real function halved(x) result(y)
      !$acc routine(halved)
      real, intent(in) :: x
    end function
    subroutine fill(a)
      real :: a(32)
      !$acc routine (FILL) vector
    end subroutine
  end interface
contains
  subroutine triple(x)
    use iso_c_binding
    real :: x
    x = 3 * x
  end subroutine
end module
program p
  use helpers
  implicit none
  !$acc routine(bump) seq
  real :: a(32, 4)
  integer :: j
  !$acc parallel loop gang copyout(a)
  do j = 1, 4
    call fill(a(:, j))
    call triple(a(j, j))
    call bump(a(j, j))
    a(j, j) = halved(a(j, j))
  end do
  if (a(3, 3) /= 5 .or. a(32, 1) /= 32) error stop 1
end program
subroutine bump(x)
  x = x + 1
end subroutine
real function halved(x) result(y)
  !$acc routine(halved)
  real, intent(in) :: x
  y = x / 2
end function
subroutine fill(a)
  !$acc routine(fill) vector
  real :: a(32)
  !$acc loop vector
  do i = 1, 32
    a(i) = i
  end do
end subroutine
