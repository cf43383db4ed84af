! Under -stdpar=gpu, each nest is one launch, whatever its steps and mask, and data that nothing has mapped is copied.
! flags: -stdpar=gpu -O2
! most launches: 8
module shapes
  use openacc
  implicit none
  type box
    integer :: low, high
  end type
contains
  pure real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function
  pure subroutine split(x, whole, rest)
    real, intent(in) :: x
    real, intent(out) :: whole, rest
    whole = aint(x)
    rest = x - whole
  end subroutine
  pure subroutine scale(a, b, step)
    real, intent(inout) :: a(:, :)
    type(box), intent(in) :: b
    integer, intent(in) :: step
    integer :: i, j
    do concurrent (j = b%high:b%low:step, i = 1:size(a, 1), a(i, j) > 10)
      a(i, j) = twice(a(i, j))
    end do
  end subroutine
end module
program p
  use shapes
  implicit none
  real :: a(40, 9), want(40, 9), whole, rest, total
  real, allocatable :: c(:, :, :)
  logical :: is_away(40)
  integer :: i, j, k, found
  i = -7
  allocate(c(0:4, 3, 6))
  do concurrent (i = 1:40)
    is_away(i) = .not. acc_on_device(acc_device_host)
  end do
  if (.not. all(is_away) .or. i /= -7) error stop 1
  do concurrent (i = 1:40, j = 1:9)
    call split(i + j / 16.0, whole, rest)
    a(i, j) = whole + 2 * rest
  end do
  want = reshape([((i + j / 8.0, i = 1, 40), j = 1, 9)], [40, 9])
  if (any(a /= want)) error stop 2
  call scale(a(::2, :), box(2, 9), -3)
  where (want(::2, 3::3) > 10) want(::2, 3::3) = 2 * want(::2, 3::3)
  if (any(a /= want)) error stop 3
  do concurrent (k = 1:6)
    do concurrent (j = 1:3, i = 0:4)
      c(i, j, k) = i + 10 * j + 100 * k
      if (i == 2) cycle
      c(i, j, k) = -c(i, j, k)
    end do
  end do
  if (c(2, 3, 6) /= 632 .or. c(4, 1, 2) /= -214) error stop 4
  total = 1
  do concurrent (j = 1:9, i = 1:40)
    total = total + merge(1, 0, a(i, j) > 0)
  end do
  if (total /= 361) error stop 5
  found = 0
  do concurrent (i = 1:40)
    if (a(i, 1) == 7.125) found = i
  end do
  if (found /= 7) error stop 6
  do concurrent (i = 1:found - 10)
    a(i, 1) = 0
  end do
  if (any(a /= want)) error stop 7
end program
