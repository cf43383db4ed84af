! Each clause moves exactly the elements of its section, whatever its strides and their signs.
! flags: -acc -O2
program main
  implicit none
  integer :: a(7, 6, 5, 4), want(7, 6, 5, 4)
  !$acc enter data create(a)
  call reset
  !$acc update self(a(2, :, :, :))
  want(2, :, :, :) = 1
  call check(1)
  !$acc update self(a(2:6, 2:5, 2:4, 2:3))
  want(2:6, 2:5, 2:4, 2:3) = 1
  call check(2)
  !$acc update self(a(7:1:-3, 1:6:4, 5:1:-2, 3), a(:, :, 1, 1:4:2)) async(1)
  !$acc wait(1)
  want(7:1:-3, 1:6:4, 5:1:-2, 3) = 1
  want(:, :, 1, 1:4:2) = 1
  call check(3)
  !$acc update self(a(3:2, :, 2:3, :))
  call check(4)
  !$acc update device(a(1:7:2, 2, 2:4, :))
  !$acc update self(a)
  want = 1
  want(1:7:2, 2, 2:4, :) = 0
  call check(5)
  !$acc exit data delete(a)
  call flip(a(6:2:-2, 6:1:-1, 2, 2))
  want(6:2:-2, :, 2, 2) = 5
  call check(6)
contains
  subroutine reset
    a = 1
    !$acc update device(a) if_present
    a = 0
    want = 0
  end subroutine
  subroutine check(code)
    integer :: code
    if (any(a /= want)) error stop code
    call reset
  end subroutine
  subroutine flip(x)
    integer :: x(:, :), i, j
    !$acc parallel loop collapse(2)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = x(i, j) + 2
      end do
    end do
    !$acc kernels
    x = x + 1
    x = x + 2
    !$acc end kernels
  end subroutine
end program
