! The columns of an array of constant shape are independent whatever happens within each, and with any step.
! flags: -acc -O2 -Werror
program columns
  implicit none
  integer :: a(0:9, 40), i, j, n, step
  n = 9 + command_argument_count(); step = n - 7
  a = 1
  !$acc kernels
  do j = 1, 40, step
    a(0, j) = j
    !$acc loop seq
    do i = 1, n
      a(i, j) = a(i - 1, j) + a(i, j)
    end do
  end do
  !$acc end kernels
  if (any(a(9, 1::2) /= [(j + 9, j=1, 40, 2)]) .or. any(a(:, 2::2) /= 1)) error stop 1
end program
