! A component in use_device reaches assumed-shape and assumed-size dummies, also from a class, beside an empty array.
! flags: -acc -O2
module halos
  type halo
    real(8), allocatable :: send(:, :), none(:)
    real(8), pointer :: recv(:)
  end type
contains
  subroutine exchange(h, plain)
    class(halo) :: h
    real(8) :: plain(:)
    !$acc host_data use_device(h%send(:, 2), plain, h%recv, h%none)
    call fill(h%send(:, 2), h%recv, plain)
    !$acc end host_data
  end subroutine
  subroutine fill(a, b, c)
    real(8) :: a(8), b(:), c(8)
    !$acc parallel loop deviceptr(a, b, c)
    do i = 1, 8
      a(i) = 1; b(i) = 2; c(i) = 3
    end do
  end subroutine
end module
program main
  use halos
  type(halo) :: h(2)
  real(8) :: c(8) = 0
  allocate(h(2)%send(8, 2), h(2)%recv(8), h(2)%none(0))
  h(2)%send = 0
  !$acc data copy(h(2)%send, h(2)%recv, h(2)%none, c)
  call exchange(h(2), c)
  if (any(h(2)%send /= 0)) error stop 1
  !$acc end data
  if (sum(h(2)%send) /= 8 .or. any(h(2)%recv /= 2) .or. any(c /= 3)) error stop 2
end program
