! `kernels` reads the device's value of a module scalar and of a loop limit that a caller made present.
! flags: -acc -O2
module steps
  real(8) :: dt = 1
contains
  subroutine choose(n)
    !$acc serial present(n, dt) async(1)
    n = 5; dt = 3
    !$acc end serial
  end subroutine
  subroutine apply(x, n, shift)
    real(8) :: x(10), shift
    !$acc kernels async(1)
    do i = 1, n
      x(i) = dt + shift
    end do
    !$acc end kernels
    !$acc wait
  end subroutine
end module
program main
  use steps
  real(8) :: x(10) = 0, shift = 1
  n = 2
  !$acc data copyin(n, dt, shift) copy(x)
  shift = 100
  call choose(n)
  call apply(x, n, shift)
  !$acc end data
  if (sum(x) /= 20) error stop
end program
