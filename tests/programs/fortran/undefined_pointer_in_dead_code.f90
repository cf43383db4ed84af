! A construct may mention a local pointer that is never set, under a condition that is false.
! flags: -acc -O2
subroutine soil()
  integer(8), volatile :: stack(400)
  stack = 123456789
end subroutine
subroutine step(a, uses)
  real, target :: a(8)
  logical :: uses
  real, pointer :: s(:), t
  integer :: i
  if (uses) s => a
  if (uses) t => a(1)
  !$acc parallel loop default(present)
  do i = 1, 8
    a(i) = a(i) + 1
    if (uses) a(i) = s(i) + t
  end do
end subroutine
program p
  real :: a(8)
  logical, volatile :: uses
  procedure(), pointer, volatile :: next
  external soil, step
  a = 1; uses = .false.
  !$acc data copy(a)
  next => soil
  call next()
  next => step
  call next(a, uses)
  !$acc end data
  if (any(a /= 2)) error stop 1
end program
