! A recurrence under `independent` is a race.
! flags: -acc -O2
! reports: two threads race on `a[^`]*`.*:9\b.*:9\b
program recurrence
  real :: a(1000)
  a = 1
  !$acc kernels loop independent
  do i = 2, 1000
    a(i) = a(i - 1) + 1
  end do
end
