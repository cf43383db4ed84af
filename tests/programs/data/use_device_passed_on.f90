! Whatever kind of array is in use_device, a procedure that it is passed to gets the device's address.
! flags: -acc -O2
module m
  use openacc
  real(8), allocatable, target :: kept(:)
  real(8), target :: plain(4)
contains
  subroutine expect(a, wanted, code)
    real(8), optional :: a(:)
    integer(8) :: wanted
    integer :: code
    if (loc(a) /= wanted) print *, code
    if (loc(a) /= wanted) stop 2
  end subroutine
  integer(8) function device(a)
    real(8) :: a(:)
    device = transfer(acc_deviceptr(a(1)), 0_8)
  end function
  subroutine pass(shaped, maybe, grown, aimed)
    real(8) :: shaped(:), shared(4), before(4)
    real(8), optional :: maybe(:)
    real(8), allocatable :: grown(:)
    real(8), pointer :: aimed(:)
    common /block/ before, shared
    integer(8) :: wanted(7)
    !$acc data create(shaped, maybe, grown, aimed, kept, plain, shared)
    wanted = [device(shaped), device(maybe), device(grown), device(aimed), device(kept), device(plain), device(shared)]
    !$acc host_data use_device(shaped, maybe, grown, aimed, kept, plain, shared)
    call expect(shaped, wanted(1), 1); call expect(maybe, wanted(2), 2); call expect(grown, wanted(3), 3)
    call expect(aimed, wanted(4), 4); call expect(kept, wanted(5), 5); call expect(plain, wanted(6), 6)
    call expect(shared, wanted(7), 7)
    !$acc end host_data
    !$acc end data
  end subroutine
end module
program main
  use m
  real(8) :: a(4), b(4)
  real(8), allocatable :: c(:)
  real(8), pointer :: d(:)
  allocate(c(4), d(4), kept(4))
  call pass(a, b, c, d)
end program
