! Large local arrays work in a recursive procedure that shares one with a contained procedure.
! flags: -acc -O0 -g
recursive subroutine work(n)
  real(8) :: shared(2000000), own(1000000)
  own(n) = n
  !$acc parallel loop copyout(shared(11:20))
  do i = 11, 20
    shared(i) = n
  end do
  if (n > 1) call work(n - 1)
  if (own(n) /= n) error stop 1
  call check
contains
  subroutine check
    if (shared(20) /= n) error stop 2
  end subroutine
end subroutine
program main
  call work(3)
end program
