! An intrinsic that a device lacks is refused by its Fortran name.
! flags: -acc -O2
! refused with: 'random_number' is not available in device code
program draw
  real :: a(9)
  !$acc parallel loop
  do i = 1, 9
    call random_number(a(i))
  end do
  print *, a
end program
