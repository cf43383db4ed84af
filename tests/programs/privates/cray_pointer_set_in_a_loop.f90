! Each iteration aims a Cray pointer at its own part of a pool, and the pointee follows that iteration's pointer.
! flags: -acc -mp=gpu -O2 -Mcray=pointer
program carve
  implicit none
  real(8) :: pool(40, 9)
  pool = 0
  call fill(40, 9, pool)
  if (any(pool(1, :) /= 111) .or. any(pool(2:, :) /= 101)) error stop
contains
  subroutine fill(n, m, pool)
    integer :: n, m, i, j
    real(8) :: pool(n, m), sized(n), fixed(40), flat(*), one
    pointer (a, sized), (b, fixed), (c, flat), (d, one)
    !$acc parallel loop gang private(a) copy(pool)
    do j = 1, m
      a = loc(pool(1, j))
      !$acc loop vector
      do i = 1, n
        sized(i) = sized(i) + 1
      end do
    end do
    !$acc parallel loop copy(pool)
    do j = 1, m
      d = loc(pool(1, j))
      c = d
      one = one + 4
      flat(1) = flat(1) + 6
    end do
    !$omp target teams distribute parallel do private(b) map(pool)
    do j = 1, m
      b = loc(pool(1, j))
      call add(fixed, 100d0)
    end do
  end subroutine

  subroutine add(column, part)
    !$omp declare target
    real(8) :: column(40), part
    column = column + part
  end subroutine
end program
