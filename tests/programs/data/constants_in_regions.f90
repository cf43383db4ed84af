! A constant that is passed to a procedure is never stored to, under either model.
! flags: -acc -mp=gpu -O2
module m
  type t
    real(8) :: c(2000)
  end type
  real(8), parameter :: table(4, 2000) = 2
  type(t), parameter :: one = t(1d0)
contains
  subroutine work(w, s, k, total)
    real(8) :: w(:), total
    type(t) :: s
    !$acc parallel loop copy(w, s, k) reduction(+:total) async
    do i = 1, 2000
      total = total + w(i) * s%c(i) * k
    end do
    !$acc wait
    !$omp target teams distribute parallel do map(always, tofrom: w, k) reduction(+:total)
    do i = 1, 2000
      total = total + w(i) * s%c(i) * k
    end do
  end subroutine
end module
program main
  use m
  real(8) :: total = 0
  call work(table(2, :), one, 3, total)
  if (total /= 24000) error stop 2
end program
