! An associate name stands for its selector in a target region, with or without a clause.
! flags: -mp=gpu -O2
module shapes
  type inner
    real :: c, w(4)
  end type
  type grid
    integer :: n
    real :: dt
    type(inner) :: b
  end type
end module

program main
  use shapes
  type(grid) :: g
  class(inner), allocatable :: c
  real :: a(100), l
  g = grid(100, 0.5, inner(3, 4)); l = 2
  allocate (c)
  associate (whole => g, b => g%b, n => g%n, dt => g%dt, w => g%b%w, x => l, next => l + 1)
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = whole%n + b%c + dt + w(2) + x + next
    end do
    if (any(a /= 112.5)) error stop 1
    !$omp target map(x, dt)
    x = 5; dt = dt + l; b%c = 7
    !$omp end target
    if (l /= 5 .or. g%dt /= 5.5 .or. g%b%c /= 7) error stop 2
    !$omp target enter data map(to: n, b)
    !$omp target map(n)
    n = 10; b%c = 1
    !$omp end target
    !$omp target teams loop
    do i = 1, n
      a(i) = b%c
    end do
    if (g%n /= 100 .or. count(a == 1) /= 10) error stop 3
    !$omp target update from(n)
    !$omp target exit data map(release: n) map(from: b)
    if (g%n /= 10 .or. g%b%c /= 1) error stop 4
    !$omp target data map(dt)
    !$omp target
    dt = 8
    !$omp end target
    if (g%dt == 8) error stop 5
    !$omp end target data
    if (g%dt /= 8) error stop 6
  end associate
  select type (c)
  type is (inner)
    !$omp target teams distribute parallel do
    do i = 1, 4
      c%w(i) = i
    end do
  end select
  if (sum(c%w) /= 10) error stop 7
end program
