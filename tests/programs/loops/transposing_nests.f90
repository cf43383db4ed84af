! Nests whose arrays are contiguous along different loops visit each element once, at any size.
! flags: -acc -O2
program transposing_nests
  implicit none
  integer, parameter :: sizes(5) = [0, 1, 7, 33, 70]
  integer :: m, n
  do m = 1, size(sizes)
    do n = 1, size(sizes)
      call turn(sizes(m), sizes(n), 3)
    end do
  end do
contains
  subroutine turn(m, n, p)
    integer, intent(in) :: m, n, p
    integer :: a(m, p, n), b(n, p, m), i, j, k
    a = reshape([(i, i = 1, size(a))], shape(a))
    b = 1
    !$acc parallel loop collapse(3)
    do i = 1, m
      do k = 1, p
        do j = 1, n
          b(j, k, i) = a(i, k, j)
        end do
      end do
    end do
    if (any(b /= reshape(a, shape(b), order=[3, 2, 1]))) error stop 1
    !$acc parallel loop tile(8, 8)
    do i = 1, m
      do j = 1, n
        b(j, 1, i) = -a(i, 1, j)
      end do
    end do
    if (any(b(:, 1, :) /= -transpose(a(:, 1, :)))) error stop 2
  end subroutine
end program
