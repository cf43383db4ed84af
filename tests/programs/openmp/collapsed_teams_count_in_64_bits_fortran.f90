! Teams run every iteration of a collapsed nest, though the indices' kind cannot hold their number.
! flags: -mp=gpu -O2
program main
  use omp_lib
  implicit none
  integer(2) :: i, j, n
  integer(8) :: total
  n = 260_2 + int(command_argument_count(), 2)
  total = 0
  !$omp target teams distribute parallel do collapse(2) num_teams(2) reduction(+:total) lastprivate(i, j)
  do i = 1_2, n
    do j = 1_2, n
      if (omp_get_num_teams() > 0) total = total + j
    end do
  end do
  if (total /= 260 * 130 * 261 .or. i /= 261 .or. j /= 261) stop 1
  total = 0
  !$omp target teams distribute parallel do collapse(2) num_teams(2) reduction(+:total)
  do i = 2_2 * n, 1_2, -2_2
    do j = 1_2, n
      if (omp_get_num_teams() > 0) total = total + i
    end do
  end do
  if (total /= 260 * 260 * 261) stop 2
end program
