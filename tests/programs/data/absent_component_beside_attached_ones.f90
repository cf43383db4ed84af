! A component that no element of an array has mapped is named, though another component is attached.
! flags: -acc
! refused with: `blocks%rho` is not present
program forgotten
  implicit none
  type state
    real, allocatable :: rho(:), e(:)
  end type
  type(state) :: blocks(2)
  integer :: i, k
  do k = 1, 2
    allocate (blocks(k)%rho(4), blocks(k)%e(4), source=1.0)
  end do
  !$acc enter data copyin(blocks)
  do k = 1, 2
    !$acc enter data create(blocks(k)%e)
  end do
  !$acc parallel loop collapse(2) default(present)
  do k = 1, 2
    do i = 1, 4
      blocks(k)%e(i) = blocks(k)%rho(i)
    end do
  end do
end program
