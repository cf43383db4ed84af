! A pure or elemental procedure may hold loop directives, data directives and compute constructs.
! flags: -acc -O2
module procedures
  implicit none
contains
  pure subroutine bump(a, n)
    !$acc routine vector
    integer, intent(in) :: n
    real, intent(inout) :: a(n)
    integer :: i
    !$acc declare present(a)
    !$acc cache(a)
    !$acc loop vector
    do i = 1, n
      a(i) = a(i) + triple(1.0)
    end do
  end subroutine
  elemental real function triple(x)
    !$acc routine seq
    real, intent(in) :: x
    integer :: i
    triple = 0
    !$acc loop seq
    do i = 1, 5
      if (i > 3) exit
      triple = triple + x
    end do
  end function
  PURE recursive subroutine launch(a)
    real, intent(inout) :: a(:, :)
    integer :: j
    !$acc parallel loop present(a)
    do j = 1, size(a, 2)
      a(1, j) = triple(a(1, j))
    end do
  end subroutine
end module
program p
  use procedures
  implicit none
  real :: a(40, 8)
  integer :: k
  a = 0
  !$acc data copy(a)
  !$acc parallel loop gang
  do k = 1, 8
    call bump(a(:, k), 40)
  end do
  call launch(a)
  !$acc end data
  if (any(a(1, :) /= 9) .or. any(a(2:, :) /= 3)) error stop 1
end program
