! Under deep copies, a clause for a component adds its copies to those of its structure, unless it was present.
! flags: -acc -gpu=deepcopy -O2
program main
  implicit none
  type state
    real, allocatable :: in(:), out(:)
  end type
  type(state) :: s
  integer :: i
  s%in = [1, 1, 1, 1]
  s%out = [0, 0, 0, 0]

  !$acc parallel loop copyin(s) copyout(s%out)
  do i = 1, 4
    s%out(i) = s%in(i) + i
  end do
  if (sum(s%out) /= 14) error stop 1

  !$acc enter data copyin(s)
  !$acc parallel loop copyin(s) copyout(s%out)
  do i = 1, 4
    s%out(i) = 7
  end do
  if (sum(s%out) /= 14) error stop 2
  !$acc exit data delete(s) copyout(s%out)
  if (any(s%out /= 7)) error stop 3
end program
