! An access before a Fortran section is reported.
! flags: -acc -O2
! reports: `a[^`]*` is outside its mapping.*:9\b.*byte -4 of
program halo
  real :: a(100), b(100)
  a = 1
  !$acc parallel loop copyin(a(2:100)) copyout(b)
  do i = 2, 100
    b(i) = a(i) - a(i - 1)
  end do
  if (b(2) /= 0) stop 2
end
