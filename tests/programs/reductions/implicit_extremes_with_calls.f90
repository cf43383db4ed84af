! A running minimum or maximum needs no clause, also with a mask, or where gfortran makes temporaries for its value.
! flags: -acc -O2
program extremes
  implicit none
  integer, parameter :: n = 300
  integer :: i, least
  real(8) :: a(n), high, step, positive
  a = [(mod(i*37, 101) - 50, i = 1, n)]
  least = 999; high = -1; step = 1d9; positive = 1d9
  !$acc parallel loop
  do i = 1, n
    if (int(a(i)) + 2*int(a(i)) < least) least = int(a(i)) + 2*int(a(i))
    if (abs(a(i))*(1 + abs(a(i))) > high) then
      high = abs(a(i))*(1 + abs(a(i)))
    end if
    if (max(a(i), -70d0, a(n + 1 - i)) < step) step = max(a(i), -70d0, a(n + 1 - i))
    if (a(i) > 0 .and. a(i) < positive) positive = a(i)
  end do
  if (least /= -150) stop 1
  if (high /= 2550) stop 2
  if (step /= minval(max(a, a(n:1:-1)))) stop 3
  if (positive /= 1) stop 4
end program
