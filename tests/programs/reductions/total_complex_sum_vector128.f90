! A double complex sum over all gangs is right.
! flags: -acc -O2
module work
implicit none
contains
subroutine offloaded(n, m, a, k, r)
  integer :: n, m, k(m, n), i, j
  real(8) :: a(m, n), r(m, n)
  complex(8) :: z
  z = 1
  !$acc parallel loop gang vector vector_length(128) reduction(+:z)
  do j = 1, n; z = z + (1d0, 2d0); end do
  r(1:2, 1) = [real(z), aimag(z)]
end subroutine
subroutine reference(n, m, a, k, r)
  integer :: n, m, k(m, n), i, j
  real(8) :: a(m, n), r(m, n)
  complex(8) :: z
  z = 1
  do j = 1, n; z = z + (1d0, 2d0); end do
  r(1:2, 1) = [real(z), aimag(z)]
end subroutine
end module
program main
  use work
  integer, parameter :: n = 2003, m = 101
  real(8) :: a(n*m, 2), r(n*m, 2) = 0
  integer :: k(n*m), i
  do i = 1, n*m; a(i, :) = mod(i*7919_8, 1009_8) - 500; k(i) = mod(i*31, 997) + 1; end do
  call offloaded(n, m, a(:, 1), k, r(:, 1)); call reference(n, m, a(:, 2), k, r(:, 2))
  i = findloc((abs(r(:, 1) - r(:, 2)) <= 1d-11*abs(r(:, 2)) .or. r(:, 1) == r(:, 2)) .and. a(:, 1) == a(:, 2), .false., 1)
  if (i > 0) print '(a,i0,4(1x,g0.12))', 'r, want, a, want at ', i, r(i, :), a(i, :)
  if (i > 0) error stop
end program
