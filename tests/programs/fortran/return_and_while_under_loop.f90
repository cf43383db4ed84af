! In a routine, `return` may leave an `acc loop` and a data construct, and `acc loop` may stand before `do while`.
! flags: -acc -O2
subroutine search(a, k, steps)
  !$acc routine seq
  real :: a(8)
  integer :: k, steps
  steps = 0
  !$acc loop seq
  do while (steps < a(5))
    steps = steps + 1
  end do
  !$acc data present(a)
  !$acc loop seq
  do k = 1, 8
    if (a(k) > 2) return
  end do
  !$acc end data
end subroutine
program p
  real :: a(8)
  integer :: k, steps
  a = [(i, i = 1, 8)]
  !$acc serial copyout(k, steps)
  call search(a, k, steps)
  !$acc end serial
  if (k /= 3 .or. steps /= 5) error stop 1
end program
