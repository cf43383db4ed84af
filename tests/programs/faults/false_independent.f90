! A recurrence that the compiler cannot see, under `independent`, is a race.
! flags: -acc -O2
! reports: two threads race on `a[^`]*`.*:9\b.*:9\b
program recurrence
  real :: a(1000)
  a = 1; k = 1 + command_argument_count()
  !$acc kernels loop independent
  do i = 2, 1000
    a(i) = a(i - k) + 1
  end do
end
