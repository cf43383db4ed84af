! Wrapped by f2py; see run_smoothing.py.
subroutine smooth(values, smoothed, n)
  implicit none
  integer, intent(in) :: n
  double precision, intent(in) :: values(n)
  double precision, intent(out) :: smoothed(n - 2)
  integer :: i

  !$acc parallel loop copyin(values) copyout(smoothed)
  do i = 1, n - 2
    smoothed(i) = (values(i) + values(i + 1) + values(i + 2)) / 3
  end do
end subroutine
