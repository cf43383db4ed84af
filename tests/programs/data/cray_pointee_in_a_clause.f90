! An array that a Cray pointer carves from a pool may be in data clauses, or in none.
! flags: -acc -O2 -Mcray=pointer
program carve
  implicit none
  real(8) :: pool(100)
  pool = 0
  !$acc data copy(pool)
  call in_pool(4, 5)
  !$acc end data
  if (any(pool(11:30) /= 3) .or. any(pool(:10) /= 0) .or. any(pool(31:) /= 0)) error stop 1
  call alone(6)
  if (any(pool(41:46) /= [7, 8, 8, 7, 7, 7]) .or. any(pool(51:53) /= 2)) error stop 2
contains
  subroutine in_pool(n, m)
    integer :: n, m, i, j
    real(8) :: z(n, m), flat(*)
    pointer (at, z), (at, flat)
    at = loc(pool(11))
    !$acc data present(z)
    !$acc parallel loop collapse(2)
    do j = 1, m
      do i = 1, n
        z(i, j) = 1
      end do
    end do
    !$acc end data
    !$acc kernels present(z)
    z = z + 1
    !$acc end kernels
    !$acc parallel loop present(flat)
    do i = 1, n * m
      flat(i) = flat(i) + 1
    end do
  end subroutine

  subroutine alone(n)
    integer :: n, i
    real(8) :: z(n), fixed(3)
    pointer (at, z), (other, fixed)
    at = loc(pool(41))
    other = loc(pool(51))
    z = 7
    !$acc enter data copyin(z)
    !$acc parallel loop present(z) copyout(fixed)
    do i = 1, n
      z(i) = z(i) + 1
      if (i <= 3) fixed(i) = 2
    end do
    !$acc update self(z(2:3))
    !$acc exit data delete(z)
  end subroutine
end program
