! A region may use an array of class objects, and a polymorphic component.
! flags: -acc -O2
module m
  type base
    real(8) :: c = 2
  end type
  type, extends(base) :: child
    real(8) :: d = 3
  end type
  type holder
    class(base), allocatable :: one
  end type
contains
  subroutine work(all, h)
    class(base) :: all(:)
    type(holder) :: h
    !$acc parallel loop
    do i = 1, 10
      all(i)%c = h%one%c + i
    end do
  end subroutine
end module
program main
  use m
  type(child) :: all(10)
  type(holder) :: h
  allocate(child :: h%one)
  call work(all, h)
  if (all(10)%c /= 12 .or. any(all%d /= 3)) error stop 2
end program
