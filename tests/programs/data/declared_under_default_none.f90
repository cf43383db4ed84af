! A module variable under `declare` needs no clause under `default(none)`.
! flags: -acc -O2
module sizes
  integer :: n
  integer, allocatable :: v(:)
  !$acc declare create(n, v)
contains
  subroutine fill(a)
    integer :: a(10), i
    !$acc serial default(none)
    n = 4; v(2) = 3
    !$acc end serial
    !$acc kernels loop default(none) copy(a)
    do i = 1, n
      a(i) = v(2)
    end do
  end subroutine
end module

program main
  use sizes
  integer :: a(10) = 0
  allocate (v(2))
  call fill(a)
  if (sum(a) /= 12) error stop 1
end program
