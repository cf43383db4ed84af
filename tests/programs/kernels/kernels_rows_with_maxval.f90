! A serial loop over short columns is one launch, also when it takes the `maxval` of each.
! flags: -acc -O2
! most launches: 1
subroutine normalise(a, n)
  integer :: n, j
  real(8) :: a(n, n), most
  !$acc kernels
  do j = 2, n
    a(:, j) = a(:, j) + a(:, j - 1)
    most = maxval(a(:, j))
    a(:, j) = a(:, j)/most
  end do
  !$acc end kernels
end subroutine

program columns
  real(8) :: a(70, 70)
  a = 0
  a(:, 1) = 1
  a(9, 1) = 4
  call normalise(a, 70)
  if (a(9, 70) /= 1 .or. a(10, 70) /= 0.25) stop 1
end program
