! Complex sums of 2000 rows with `vector_length(128)` are right.
! flags: -acc -O2
program main
  complex(8) :: r(2000), s
  integer :: i, j
  !$acc parallel loop gang vector_length(128) private(s)
  do i = 1, 2000
    s = 0
    !$acc loop vector reduction(+:s)
    do j = 1, 200
      s = s + cmplx(i, 1, 8)
    end do
    r(i) = s
  end do
  if (any(r /= [(200*cmplx(i, 1, 8), i = 1, 2000)])) error stop
end program
