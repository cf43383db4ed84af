! A scalar pointer or allocatable may be private to a gang or to a lane.
! flags: -acc -O2
program pointers
  implicit none
  type column
    real :: values(40)
  end type
  type(column), target :: columns(10)
  type(column), pointer :: own
  real, pointer :: element
  real, allocatable :: scale
  integer :: i, j
  allocate (scale)
  !$acc parallel loop gang private(own, scale) copyout(columns)
  do j = 1, 10
    own => columns(j)
    scale = j
    !$acc loop vector private(element)
    do i = 1, 40
      element => own%values(i)
      element = i*scale
    end do
  end do
  do j = 1, 10
    if (any(columns(j)%values /= [(i*j, i=1, 40)])) error stop 1
  end do
end program
