! A scalar name for a part of a present structure has the value that an earlier region gave it.
! flags: -acc -O2
program main
  type state
    real :: norm, u(6)
  end type
  type(state) :: s
  integer :: i
  s = state(1, 2)
  !$acc data copy(s)
  associate (norm => s%norm, u => s%u)
    !$acc kernels
    norm = sum(u)
    !$acc end kernels
    !$acc parallel loop default(present)
    do i = 1, 6
      u(i) = u(i)*norm
    end do
  end associate
  !$acc end data
  if (any(s%u /= 24)) error stop 1
end program
