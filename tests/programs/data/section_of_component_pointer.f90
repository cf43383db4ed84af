! A section of a pointer to a component starts at its own first element, and has only that component.
! flags: -acc
program sections
  implicit none
  type particle
    real(8) :: x, v
    integer :: id
  end type
  type(particle), allocatable, target :: all_of(:)
  real(8), pointer :: x(:)
  integer :: i
  allocate (all_of(12), source=particle(1, 2, 3))
  x => all_of%x
  !$acc parallel loop copyout(x(4:6))
  do i = 4, 6
    x(i) = 5
  end do
  !$acc data copyin(all_of)
  !$acc parallel loop present(x)
  do i = 1, 12
    x(i) = 7
  end do
  !$acc update self(x(8:12:2))
  all_of%v = 4
  !$acc update device(x)
  !$acc update self(x)
  !$acc end data
  if (any(all_of%x /= [1, 1, 1, 5, 5, 5, 1, 7, 1, 7, 1, 7])) error stop 1
  if (any(all_of%v /= 4) .or. any(all_of%id /= 3)) error stop 2
end program
