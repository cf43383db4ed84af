! A limit in data that no clause names has the value that a kernel stored there.
! flags: -acc -stdpar=gpu -O2
module particles
  implicit none
  type swarm
    integer :: n = 1
    real :: length = 1
    integer, allocatable :: counts(:)
  end type
  integer :: shared(2) = 1
  !$acc declare copyin(shared)
contains
  integer function trips_to(limits)
    integer :: limits(2), i
    trips_to = 0
    !$acc parallel loop reduction(+:trips_to)
    do i = 1, limits(2)
      trips_to = trips_to + 1
    end do
  end function

  integer function trips_in_kernels(n)
    integer :: n, i, trips
    trips = 0
    !$acc kernels loop reduction(+:trips)
    do i = 1, n
      trips = trips + 1
    end do
    trips_in_kernels = trips
  end function

  subroutine set(n, value)
    !$acc routine seq
    integer :: n, value
    n = value
  end subroutine
end module

program main
  use particles
  implicit none
  type(swarm) :: p, q
  integer :: i, trips, ends(2), which(1), n
  logical :: on
  allocate (p%counts(3), q%counts(2), source=1)
  ends = 1
  which = 1
  n = 1
  !$acc enter data copyin(p, p%counts, ends, which, n)

  !$acc serial async(1)
  p%n = 30
  p%length = 8.5
  p%counts(2) = 12
  !$acc end serial
  trips = 0
  !$acc parallel loop reduction(+:trips) wait(1)
  do i = int(p%length), p%n
    trips = trips + 1
  end do
  if (trips /= 23) error stop 1

  !$acc parallel loop
  do i = 1, 1
    !$acc atomic
    which(1) = which(1) + 1
  end do
  trips = 0
  !$acc parallel loop reduction(+:trips)
  do i = 1, p%counts(which(1)) + maxval(p%counts)
    trips = trips + 1
  end do
  if (trips /= 24) error stop 2

  on = .false.
  trips = 0
  !$acc parallel loop reduction(+:trips) if(on)
  do i = 1, p%n
    trips = trips + 1
  end do
  if (trips /= 1) error stop 3

  !$acc serial
  call set(ends(2), 17)
  !$acc end serial
  if (trips_to(ends) /= 17) error stop 4
  ends(2) = 5
  !$acc update device(ends)
  if (trips_to(ends) /= 5) error stop 5

  !$acc serial
  shared(2) = 9
  !$acc end serial
  if (trips_to(shared) /= 9) error stop 6

  !$acc enter data copyin(q, q%counts)
  !$acc parallel loop default(present)
  do concurrent(i=1:2)
    q%counts(i) = 4*i
  end do
  trips = 0
  do concurrent(i=q%counts(1):q%counts(2)) reduce(+:trips)
    trips = trips + 1
  end do
  if (trips /= 5) error stop 7

  !$acc parallel loop reduction(+:n)
  do i = 1, 6
    n = n + 1
  end do
  if (trips_in_kernels(n) /= 7) error stop 8
end program
