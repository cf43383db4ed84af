! Device code may allocate, initialise, copy and finalise `class` objects, for which gfortran makes procedures.
! flags: -acc -O2
module gases
  type gas
    integer :: freedom = 3
  end type
  type, extends(gas) :: mixture
    integer, allocatable :: parts(:)
  end type
contains
  subroutine reset(g)
    !$acc routine seq
    class(gas), intent(out) :: g
  end subroutine

  integer function weight(i)
    !$acc routine seq
    integer :: i
    type(mixture) :: air
    class(gas), allocatable :: plain, copy
    allocate (plain)
    air%parts = [i, 1]
    allocate (copy, source=air)
    weight = plain%freedom
    select type (copy)
    type is (mixture)
      weight = weight + sum(copy%parts)
    end select
  end function
end module

program main
  use gases
  type(gas) :: own
  integer :: i, total
  total = 0
  !$acc parallel loop private(own) reduction(+:total)
  do i = 1, 10
    own%freedom = 100
    call reset(own)
    total = total + own%freedom + weight(i)
  end do
  if (total /= 10*7 + 55) error stop 1
end program
