! A false `if` guards the components of an absent argument and of a null pointer.
! flags: -acc -mp=gpu -O2
module extras
  type extra
    real(8), pointer :: v(:)
    type(extra), pointer :: next => null()
  end type
contains
  subroutine set_on_device(v)
    real(8) :: v(4)
    !$acc serial deviceptr(v)
    v(2) = 6
    !$acc end serial
  end subroutine
  subroutine move(e)
    type(extra), optional :: e
    !$acc enter data copyin(e%v) if(present(e))
    !$acc update self(e%v(2:3)) if(present(e))
    !$acc exit data delete(e%v) if(present(e))
    !$omp target enter data map(to: e%v) if(present(e))
    !$omp target exit data map(from: e%v) if(present(e))
    !$acc data copy(e%v) if(present(e))
    !$acc host_data use_device(e%v) if(present(e))
    if (present(e)) call set_on_device(e%v)
    !$acc end host_data
    if (present(e)) then
      !$acc data copy(e%next%v) if(associated(e%next))
      !$acc serial
      e%v(1) = 5
      !$acc end serial
      !$acc end data
    end if
    !$acc end data
  end subroutine
end module
program main
  use extras
  type(extra) :: e
  allocate(e%v(4))
  call move()
  call move(e)
  if (e%v(1) /= 5 .or. e%v(2) /= 6) error stop
end program
