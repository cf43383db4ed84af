! A variable that a contained procedure uses may be present, beside others that are not.
! flags: -acc -O2
subroutine outer()
  integer :: n, other, a(10)
  n = 1; other = 0
  !$acc data copyin(n)
  !$acc serial present(n)
  n = 6
  !$acc end serial
  call inner()
  !$acc end data
  if (sum(a) /= 6 .or. n /= 1) error stop 1
contains
  subroutine inner()
    a = other
    !$acc parallel loop present(n)
    do k = 1, n
      a(k) = 1
    end do
  end subroutine
end subroutine

program main
  call outer()
end program
