! A section such as `p%x` moves that part of each element, and no other.
! flags: -acc
program main
  type particle
    integer :: x, y
    real(8) :: v(3)
  end type
  type cloud
    type(particle), allocatable :: all(:)
  end type
  type(particle) :: p(5)
  type(cloud) :: c
  p = particle(1, 1, 1)

  !$acc data copyin(p)
  !$acc parallel loop
  do i = 1, 5
    p(i) = particle(2, 2, 2)
  end do
  !$acc update self(p%x, p(2:4:2)%v(3))
  !$acc end data
  if (any(p%x /= 2) .or. any(p%y /= 1) .or. any(p%v(2) /= 1) .or. any(p%v(3) /= [1, 2, 1, 2, 1])) stop 1

  !$acc parallel loop copyin(p%x) copyout(p%y) default(none) async
  do i = 1, 5
    p(i)%y = p(i)%x + i
    p(i)%x = 0
  end do
  !$acc wait
  if (any(p%x /= 2) .or. any(p%y /= [3, 4, 5, 6, 7])) stop 2

  c%all = p
  !$acc data copy(c%all(:)%y)
  c%all%x = 9
  !$acc kernels
  c%all%y = c%all%y + 1
  !$acc end kernels
  !$acc end data
  if (any(c%all%x /= 9) .or. any(c%all%y /= [4, 5, 6, 7, 8])) stop 3

  !$acc kernels copy(p%x)
  p%x = p%x + 1
  p(1)%x = sum(p%x)
  !$acc end kernels
  if (any(p%x /= [15, 3, 3, 3, 3])) stop 4
end program
