! A scalar name for a part of a present structure has the host's value, unless a clause names it or the region sets it.
! flags: -acc
program main
  type grid
    real :: dt
    real, allocatable :: a(:)
  end type
  type(grid) :: g
  integer :: i
  allocate (g%a(100), source=0.0)
  g%dt = 0
  !$acc enter data copyin(g, g%a)
  associate (dt => g%dt, a => g%a)
    dt = 1
    !$acc data present(g)
    !$acc parallel loop
    do i = 1, 100
      g%a(i) = g%a(i) + dt
    end do
    !$acc end data
    dt = 2
    !$acc parallel loop
    do i = 1, 100
      a(i) = a(i) + dt
    end do
    !$acc serial present(g)
    g%dt = 10
    g%a(1) = g%a(1) + dt
    !$acc end serial
    !$acc parallel loop present(dt)
    do i = 2, 100
      a(i) = a(i) + dt
    end do
  end associate
  !$acc exit data copyout(g%a) delete(g)
  if (any(g%a /= 13)) stop 1
end program
