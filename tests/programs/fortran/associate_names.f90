! An associate name stands for its selector in a region, with or without a clause.
! flags: -acc -O2
module shapes
  implicit none
  type inner
    real :: c, w(4)
  end type
  type, extends(inner) :: wider
    integer :: more
  end type
  type grid
    integer :: n
    real :: dt, total
    real, allocatable :: k(:), s
    type(inner) :: b
    character(4) :: label
  end type
contains
  subroutine unnamed(g, m, a)
    type(grid) :: g
    integer :: m, i
    real :: a(:), l
    l = 2
    associate (whole => g, b => g%b, n => g%n, dt => g%dt, k => g%k, s => g%s, w => g%b%w(2), x => l, y => m, &
               next => m + 1, label => g%label, total => g%total)
      !$acc parallel loop
      do i = 1, n
        a(i) = whole%k(i) + b%c + dt + k(i) + s + w + x + y + next + ichar(label(2:2))
      end do
      if (any(a /= 1 + 3 + 0.5 + 1 + 6 + 4 + 2 + 7 + 8 + 98)) error stop 1
      !$acc kernels
      do i = 1, n
        a(i) = b%c * dt + x + y
      end do
      s = 9
      !$acc end kernels
      if (any(a /= 10.5) .or. g%s /= 9) error stop 2
      !$acc serial
      w = 5; b%c = g%b%w(2) + w; x = 3; dt = l; label = 'wxyz'
      !$acc end serial
      if (g%b%c /= 10 .or. g%dt /= 3 .or. g%label /= 'wxyz') error stop 3
      !$acc parallel loop
      do i = 1, n
        total = total + i
      end do
      if (g%total /= 5050) error stop 4
    end associate
    a = 2
    associate (pivot => a(50))
      !$acc kernels
      do i = 1, 100
        a(i) = a(i) * pivot
      end do
      !$acc end kernels
    end associate
    if (sum(a) /= 50 * 4 + 50 * 8) error stop 5
  end subroutine

  subroutine named(g, m)
    type(grid) :: g
    integer :: m, l, i, a(100)
    a = 0
    associate (n => g%n, b => g%b, x => l, y => m)
      !$acc serial copyout(x, n) copy(y, b)
      x = 1; y = y + 1; n = 2; b%c = 3
      !$acc end serial
      if (l /= 1 .or. m /= 8 .or. g%n /= 2 .or. g%b%c /= 3) error stop 6
      !$acc enter data copyin(n, x, y)
      !$acc serial present(n, l, m)
      n = 20; x = 30; y = 40
      !$acc end serial
      !$acc parallel loop present(n, x)
      do i = n, x
        a(i) = 1
      end do
      if (g%n /= 2 .or. sum(a) /= 11) error stop 7
      !$acc update self(n, y)
      !$acc exit data copyout(x) delete(n, y)
      if (g%n /= 20 .or. l /= 30 .or. m /= 40) error stop 8
      !$acc data copy(g)
      !$acc serial
      n = 50; b%c = 60
      !$acc end serial
      !$acc kernels loop
      do i = 1, n
        a(i) = b%c
      end do
      if (g%n /= 20 .or. sum(a) /= 3000) error stop 9
      !$acc end data
      if (g%n /= 50 .or. g%b%c /= 60) error stop 10
    end associate
  end subroutine

  subroutine selected(c, any)
    class(inner) :: c
    class(*) :: any
    integer :: i
    select type (q => c)
    type is (wider)
      !$acc parallel loop
      do i = 1, 4
        q%w(i) = q%more + i
      end do
    end select
    select type (c)
    class is (wider)
      !$acc serial
      c%c = c%w(4) + c%more
      !$acc end serial
    end select
    associate (same => c)
      !$acc kernels
      same%w(1) = same%c
      !$acc end kernels
    end associate
    select type (any)
    type is (integer)
      !$acc serial
      any = any + 1
      !$acc end serial
    end select
  end subroutine
end module

program main
  use shapes
  type(grid) :: g
  type(wider) :: c
  real :: a(100)
  integer :: m
  allocate (g%k(100), g%s)
  g%n = 100; g%dt = 0.5; g%total = 0; g%k = 1; g%s = 6; g%b = inner(3, 4); g%label = 'abcd'; m = 7; c%more = 10
  call unnamed(g, m, a)
  call named(g, m)
  call selected(c, m)
  if (c%w(1) /= 24 .or. c%w(2) /= 12 .or. m /= 41) error stop 11
end program
