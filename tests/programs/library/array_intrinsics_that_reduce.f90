! Reductions and searches with dim, mask and back, and matmul, give the host's results.
! flags: -acc -O0
module work
  implicit none
contains
  subroutine note(out, used, values)
    !$acc routine seq
    real(8) :: out(:), values(:)
    integer :: used
    out(used + 1:used + size(values)) = values
    used = used + size(values)
  end subroutine

  subroutine compute(a, k, z, m, d, out)
    !$acc routine seq
    real(8) :: a(:, :), out(:)
    integer(2) :: k(:, :)
    complex :: z(:, :)
    logical(1) :: m(:, :)
    integer :: d, used
    used = 0
    call note(out, used, sum(a(:, 1:2), d, m(:, 1:2)))
    call note(out, used, dble(product(k, d)))
    call note(out, used, dble(sum(k, d, d > 1)))
    call note(out, used, dble(aimag(product(z, d, m))))
    call note(out, used, maxval(a, d, m))
    call note(out, used, minval(a, d))
    call note(out, used, dble(maxval(k, d, m)))
    call note(out, used, dble(minval(k, d, d > 1)))
    call note(out, used, dble(iall(k, d) + 3 * iany(k, d, m) + 7 * iparity(k, d)))
    call note(out, used, dble(maxloc(a)))
    call note(out, used, dble(minloc(a, m)))
    call note(out, used, dble(maxloc(k, back=.true.)))
    call note(out, used, dble(minloc(k, d > 1)))
    call note(out, used, dble(maxloc(a, d)))
    call note(out, used, dble(minloc(k, d, m, back=.true.)))
    call note(out, used, dble(findloc(k, 2_2)))
    call note(out, used, dble(findloc(k, 2_2, m, back=.true.)))
    call note(out, used, dble(findloc(k, 1_2, d)))
    call note(out, used, dble(findloc(z, z(2, 3))))
    call note(out, used, dble(count(m, d)))
    call note(out, used, merge(1d0, 0d0, any(m, d)) + merge(2d0, 0d0, all(m, d)) + merge(4d0, 0d0, parity(m, d)))
    call note(out, used, norm2(a(:, 1:2) * 1d200, d))
    call note(out, used, reshape(matmul(a(:, 1:2), transpose(a(:, 1:2))), [16]))
    call note(out, used, dble(matmul(k, k(1, :))))
    call note(out, used, dble(real(matmul(z(:, 1), z))))
    call note(out, used, merge(1d0, 0d0, matmul(logical(m, 4), logical(m(2, :), 4))))
  end subroutine
end module

program main
  use work
  use ieee_arithmetic
  implicit none
  real(8) :: a(4, 3), got(150, 2), want(150, 2)
  integer(2) :: k(4, 3)
  complex :: z(4, 3)
  logical(1) :: m(4, 3)
  integer :: i
  a = reshape([(mod(i * 37, 101) - 50, i=1, 12)], shape(a))
  k = reshape([(int(mod(i * 5, 4) + i / 5, 2), i=1, 12)], shape(k))
  z = cmplx(k, nint(a / 10))
  m = a < 10
  m(3, :) = .false.
  a(1, 3) = ieee_value(1d0, ieee_quiet_nan)
  got = 0
  want = 0
  do i = 1, 2
    call compute(a, k, z, m, i, want(:, i))
  end do
  !$acc parallel loop copy(got) copyin(a, k, z, m)
  do i = 1, 2
    call compute(a, k, z, m, i, got(:, i))
  end do
  if (.not. all(abs(got - want) <= 1d-15 * abs(want))) print *, findloc(abs(got - want) <= 1d-15 * abs(want), .false.)
  if (.not. all(abs(got - want) <= 1d-15 * abs(want)) .or. count(want /= 0) < 140) error stop 1
end program
