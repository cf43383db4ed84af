! A combined construct reads its limits and step on the device, if a clause names their variables.
! flags: -acc -O2
module grids
  implicit none
  type mesh
    integer :: n
  end type
  type grid
    integer :: n
    real :: length
    integer, allocatable :: k(:)
    type(mesh), pointer :: inner
  end type
  integer :: declared, a(100)
  !$acc declare create(declared)
contains
  subroutine expect(wanted, code)
    integer :: wanted, code
    if (sum(a) /= wanted) error stop code
    a = 0
  end subroutine

  integer function twice(n)
    integer :: n
    !$acc routine seq
    twice = 2 * n
  end function

  subroutine named(n, g, v, two)
    integer :: n, v(:), two, i, j
    type(grid) :: g
    !$acc parallel loop present(n)
    do i = 1, n
      a(i) = 1
    end do
    call expect(10, 1)
    !$acc serial loop present(g)
    do i = two, g%n + two
      a(i) = 1
    end do
    call expect(21, 2)
    !$acc kernels loop present(v, n)
    do i = v(1), v(two) + n, v(3)
      a(i) = 1
    end do
    call expect(12, 3)
    !$acc parallel loop collapse(2) present(g)
    do j = 1, size(v)
      do i = 1, min(declared, g%k(two), 50)
        a(i + 10 * j) = 1
      end do
    end do
    call expect(21, 4)
    !$acc data present(g, v, n)
    !$acc kernels loop
    do i = g%inner%n, int(g%length)
      a(i) = 1
    end do
    call expect(5, 5)
    !$acc parallel loop
    do i = v(v(3) - 2), maxval(v)
      a(i) = 1
    end do
    call expect(26, 6)
    !$acc parallel loop
    do i = 1, twice(n)
      a(i) = 1
    end do
    call expect(20, 7)
    !$acc parallel loop
    do i = 1, sum(g%k) + count(v(1:two) > n)
      a(i) = 1
    end do
    call expect(9, 10)
    !$acc end data
    !$acc parallel loop firstprivate(n)
    do i = 1, n
      a(i) = 1
    end do
    call expect(1, 8)
  end subroutine

  subroutine perhaps(g, wanted)
    type(grid) :: g
    integer :: wanted, i
    !$acc data copy(a)
    !$acc parallel loop no_create(g)
    do i = 1, g%n
      a(i) = 1
    end do
    !$acc end data
    call expect(wanted, 9)
  end subroutine
end module

program main
  use grids
  type(grid) :: g, absent
  integer :: n, v(3)
  allocate (g%k(2), g%inner)
  n = 1; g%n = 1; g%k = 1; v = 1; declared = 1; g%length = 1; g%inner%n = 4; absent%n = 33; a = 0
  !$acc enter data copyin(n, g, v)
  !$acc enter data copyin(g%k)
  !$acc serial present(n, g, v)
  n = 10; g%n = 20; g%k(2) = 7; v(1) = 5; v(2) = 30; v(3) = 3; declared = 9; g%length = 8.5
  !$acc end serial
  call named(n, g, v, 2)
  call perhaps(g, 20)
  call perhaps(absent, 33)
end program
