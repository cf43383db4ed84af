! A `kernels` region with several launches may reduce an array in one of them.
! flags: -acc -O0
program counted
  implicit none
  integer :: bins(0:19), doubled(0:19), i
  !$acc kernels
  bins = 0
  !$acc loop independent reduction(+:bins)
  do i = 1, 1000
    bins(mod(i, 20)) = bins(mod(i, 20)) + 1
  end do
  doubled = 2 * bins
  !$acc end kernels
  if (any(doubled /= 100)) error stop
end
