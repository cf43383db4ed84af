! A compute construct with a false `if` may name the components of something that is not there.
! flags: -acc -mp=gpu -O2
module lists
  implicit none
  type item
    integer :: n = 4
    real, allocatable :: v(:)
  end type
  type list
    type(item), allocatable :: one, many(:)
  end type
contains
  subroutine add(s, q, uses, extra)
    type(list) :: s
    real :: q(4)
    logical :: uses
    type(item), pointer :: extra
    integer :: i
    !$acc parallel loop if(uses) copyin(s%one%v) copy(q)
    do i = 1, 4
      q(i) = q(i) + 1
    end do
    !$acc kernels if(allocated(s%many)) copyin(s%many(2)%v(1:s%one%n)) copy(q(s%one%n - 2:4))
    q(2:4) = q(2:4) + 1
    !$acc end kernels
    !$acc serial if(associated(extra)) copyin(extra%v) copy(q)
    q(4) = q(4) + 1
    !$acc end serial
    !$omp target teams distribute parallel do if(uses) map(to: extra%v) map(q(s%one%n - 2:4))
    do i = 2, 4
      q(i) = q(i) + 1
    end do
    !$omp target if(uses) map(to: extra%v(2:3)) map(q)
    q(4) = q(4) + 1
    !$omp end target
  end subroutine
end module

program main
  use lists
  implicit none
  type(list) :: s
  type(item), pointer :: extra => null()
  real :: q(4) = 0
  call add(s, q, .false., extra)
  if (any(q /= [1, 3, 3, 5])) stop 1
  allocate (s%one, s%many(2))
  s%one%v = q
  s%many(2)%v = q
  allocate (extra, source=s%one)
  !$acc data copyin(s, s%one, s%many, extra)
  call add(s, q, .true., extra)
  !$acc end data
  if (any(q /= [2, 6, 6, 10])) stop 2
end program
