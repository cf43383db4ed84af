! use_device gives the device's address of a variable that contained procedures share, under both models.
! flags: -acc -mp=gpu -O2
subroutine outer(given, shaped, n)
  use openacc
  use iso_c_binding
  real(8), target :: given(n), shaped(:), fixed(2, 2), automatic(n), number
  real(8), allocatable, target :: grown(:)
  integer(8) :: wanted(6), seen(6)
  allocate(grown(4))
  !$acc data create(given, shaped, fixed, automatic, number, grown)
  wanted = [device(given), device(shaped), device(fixed), device(automatic), transfer(acc_deviceptr(number), 0_8), device(grown)]
  !$acc host_data use_device(given, shaped, fixed, automatic, number, grown)
  seen = [loc(given), loc(shaped), loc(fixed), loc(automatic), loc(number), loc(grown)]
  !$acc end host_data
  call check(1)
  call inner
  !$acc end data
contains
  integer(8) function device(a)
    real(8) :: a(*)
    device = transfer(acc_deviceptr(a(1)), 0_8)
  end function
  subroutine check(code)
    integer :: code
    if (any(seen /= wanted)) print *, code, seen == wanted
    if (any(seen /= wanted)) stop code
  end subroutine
  subroutine inner
    !$acc host_data use_device(given, shaped, fixed, automatic, number, grown)
    seen = [loc(given), loc(shaped), loc(fixed), loc(automatic), loc(number), loc(grown)]
    !$acc end host_data
    call check(2)
    !$omp target data use_device_addr(given, shaped, fixed, automatic, number, grown)
    seen = [loc(given), loc(shaped), loc(fixed), loc(automatic), loc(number), loc(grown)]
    !$omp end target data
    call check(3)
  end subroutine
end subroutine
program main
  interface
    subroutine outer(given, shaped, n)
      real(8), target :: given(n), shaped(:)
    end subroutine
  end interface
  real(8) :: a(4), b(4)
  call outer(a, b, 4)
end program
