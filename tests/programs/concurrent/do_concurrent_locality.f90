! do concurrent takes the local, shared (F2018) and reduce (F2023) specifiers.
! flags: -acc -O2
program p
  implicit none
  real(8) :: a(100), t, s
  integer :: i
  s = 0
  !$acc kernels
  do concurrent (i = 1:100) local(t) shared(a)
    t = 2 * i
    a(i) = t
  end do
  do concurrent (i = 1:100) reduce(+:s)
    s = s + a(i)
  end do
  !$acc end kernels
  if (s /= 10100) error stop 1
end program
