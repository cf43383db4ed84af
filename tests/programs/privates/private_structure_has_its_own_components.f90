! A private or firstprivate structure has its own allocatable components, and the original's do not change.
! flags: -acc
module spaces
  type space
    integer, allocatable :: v(:)
  end type
contains
  subroutine put(w, value)
    !$acc routine seq
    type(space) :: w
    integer, value :: value
    w%v(1) = value
  end subroutine

  subroutine work(w, r)
    type(space) :: w
    integer :: r(64)
    !$acc parallel loop gang firstprivate(w)
    do i = 1, 64
      call put(w, i)
      r(i) = w%v(1) + w%v(2)
    end do
  end subroutine
end module

program main
  use spaces
  type(space) :: w
  integer :: r(64)
  w%v = [5, 7]
  call work(w, r)
  if (any(r /= [(i + 7, i=1, 64)])) stop 1

  !$acc parallel loop private(w)
  do i = 1, 64
    w%v(2) = i
    r(i) = w%v(2) + size(w%v)
  end do
  if (any(r /= [(i + 2, i=1, 64)])) stop 2
  if (any(w%v /= [5, 7])) stop 3
end program
