! A construct may mention a local pointer that is never set, under a condition that is false.
! flags: -acc -O1 -fno-inline
module steps
contains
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
end module
program p
  use steps
  real :: a(8)
  logical, volatile :: uses
  a = 1; uses = .false.
  !$acc data copy(a)
  call soil()
  call step(a, uses)
  !$acc end data
  if (any(a /= 2)) error stop 1
end program
