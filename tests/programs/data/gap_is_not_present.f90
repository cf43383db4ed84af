! The elements in the gaps of a mapped section are not present.
! flags: -acc -O2
! refused with: `a` is .*present
program main
  integer :: a(3, 9), j
  a = 0
  !$acc enter data copyin(a(1:3:2, :))
  !$acc parallel loop present(a(2, :))
  do j = 1, 9
    a(2, j) = 1
  end do
end program
