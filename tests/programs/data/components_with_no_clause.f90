! Allocatable and pointer components that a region uses are copied if they are absent, at any depth.
! flags: -acc -mp=gpu -O2
module grids
  type block
    real(8), allocatable :: u(:, :)
  end type
  type grid
    type(block), allocatable :: blocks(:)
    real(8), pointer :: row(:), unset(:)
    real(8), allocatable :: factor, w(:)
    logical :: forced = .false.
  end type
contains
  subroutine advance(g)
    type(grid) :: g
    !$acc parallel loop collapse(2)
    do k = 1, 3
      do i = 1, 50
        g%blocks(k)%u(i, 2) = g%row(i) * g%factor + k
        if (g%forced) g%unset(i) = 0
      end do
    end do
    !$omp target teams distribute parallel do
    do i = 1, 50
      g%w(i) = g%blocks(3)%u(i, 2)
    end do
    !$acc data copyin(g)
    !$acc kernels
    g%w(:) = g%w + 1
    !$acc end kernels
    !$acc end data
  end subroutine
end module
program main
  use grids
  type(grid) :: g
  real(8), target :: table(4, 50) = 5
  allocate(g%blocks(3), g%w(50))
  do k = 1, 3
    allocate(g%blocks(k)%u(50, 2), source=0d0)
  end do
  g%row => table(2, :); g%factor = 2
  call advance(g)
  if (any(g%blocks(2)%u(:, 2) /= 12) .or. any(g%blocks(2)%u(:, 1) /= 0) .or. any(g%w /= 14)) error stop
end program
