! A strided row passed to an explicit-shape dummy works however many iterations do it.
! flags: -acc -O2
module work
  implicit none
contains
  real(8) function total(v, n)
    !$acc routine seq
    integer, intent(in) :: n
    real(8), intent(in) :: v(n)
    total = sum(v)
  end function
end module
program main
  use work
  implicit none
  real(8), allocatable :: a(:, :), r(:)
  integer :: i, n
  n = 7 + command_argument_count()
  allocate(a(200000, n), r(200000))
  a = 1
  !$acc parallel loop copyin(a) copyout(r)
  do i = 1, size(r)
    r(i) = total(a(i, :), n)
  end do
  if (any(r /= 7)) error stop
end program
