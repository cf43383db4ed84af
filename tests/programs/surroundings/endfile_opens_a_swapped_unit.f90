! -Mbyteswapio swaps a unit that `endfile` is the first to touch.
! flags: -acc -Mbyteswapio
program main
  integer(1) :: bytes(12)
  endfile (31)
  rewind (31)
  write (31) 1
  close (31)
  open (31, file='fort.31', access='stream')
  read (31) bytes
  close (31, status='delete')
  if (bytes(4) /= 4 .or. bytes(8) /= 1) stop 1
end program
