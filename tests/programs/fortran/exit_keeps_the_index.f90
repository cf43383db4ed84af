! After `exit`, `cycle` or `goto` has left an `acc loop`, the index and all else are as in the serial program.
! flags: -acc -O2
program p
  implicit none
  integer :: edges(10), bin(64), hits(64), i, k
  edges = [(7 * k, k = 1, 10)]
  !$acc parallel loop
  do i = 1, 64
    !$acc loop seq
    do k = 1, 10
      if (edges(k) >= i) exit
    end do
    bin(i) = k
  end do
  if (any(bin /= [((i + 6) / 7, i = 1, 64)])) error stop 1
  !$acc parallel loop gang
  rows: do i = 1, 64
    bin(i) = 0
    !$acc loop vector
    search: do k = 10, 1, -2
      if (i > 60) cycle rows
      if (edges(k) < i) then; exit search; end if
    end do search
    bin(i) = k
  end do rows
  if (bin(61) /= 0 .or. bin(30) /= 4 .or. bin(1) /= 0 .or. bin(60) /= 8) error stop 2
  hits = 0
  !$acc parallel loop gang vector num_gangs(4)
  do i = 1, 64
    if (i == 20) exit
    hits(i) = hits(i) + 1
  end do
  !$acc end parallel loop
  !$acc kernels
  !$acc loop independent
  do 10 i = 1, 64
    if (hits(i) == 0) goto 20
    hits(i) = hits(i) + 1
10 continue
20 continue
  !$acc end kernels
  if (any(hits(:19) /= 2) .or. any(hits(20:) /= 0)) error stop 3
end program
