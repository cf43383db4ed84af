! A clause may name a component of an absent array only under a false `if`.
! flags: -acc -mp=gpu -O2
! refused with: component of the optional argument `p`, which is absent
module m
  implicit none
  type t
    real, allocatable :: w(:)
  end type
contains
  subroutine fill(o, p)
    type(t), optional :: o(:)
    type(t), optional, pointer :: p
    !$acc enter data copyin(p%w) if(present(p))
    !$acc data copy(o(1)%w(1:2)) if(present(o))
    !$acc serial present(o(1)%w(1:2)) if(present(o))
    if (present(o)) o(1)%w(2) = 5
    !$acc end serial
    !$acc end data
    !$omp target update from(p%w) if(present(p))
    !$acc exit data delete(p%w) if(present(p))
    if (present(o)) call enter()
  end subroutine

  subroutine enter(p)
    type(t), optional :: p(:)
    !$acc enter data copyin(p(1)%w)
  end subroutine
end module

program main
  use m
  implicit none
  type(t) :: o(1)
  type(t), pointer :: p
  allocate (p)
  p%w = [1]
  o(1)%w = [0, 0]
  call fill()
  call fill(o, p)
  if (sum(o(1)%w) /= 5) error stop 1
end program
