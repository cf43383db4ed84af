! The allocatable and pointer members that a `do concurrent` uses are copied, or used in place if they are mapped.
! flags: -stdpar=gpu -O2
module grids
  implicit none
  type field
    real, allocatable :: v(:)
  end type
  type grid
    integer :: n
    type(field), allocatable :: fields(:)
    real, pointer :: weights(:) => null(), undefined(:)
    real, allocatable :: u(:)
  contains
    procedure :: step
  end type
contains
  pure real function first(f)
    type(field), intent(in) :: f
    first = f%v(1)
  end function
  subroutine step(self)
    class(grid) :: self
    integer :: i
    do concurrent (i = 1:self%n)
      self%u(i) = self%u(i) + self%weights(i) * first(self%fields(2)) + self%n
    end do
  end subroutine
end module
program p
  use grids
  implicit none
  type(grid) :: g
  real, target :: weights(80)
  integer :: i, k
  g%n = 40; weights = [(i, i = 1, 80)]
  g%weights => weights(::2)
  allocate(g%fields(3), g%u(40))
  do k = 1, 2
    allocate(g%fields(k)%v(40))
  end do
  do concurrent (k = 1:2, i = 1:g%n)
    g%fields(k)%v(i) = k * i
  end do
  g%u = 0
  call g%step()
  if (any(g%u /= [(4 * i + 38, i = 1, 40)])) error stop 1
  g%u = 1
  !$acc enter data copyin(g%u)
  g%u = -1
  do concurrent (i = 1:g%n)
    g%u(i) = g%u(i) + g%fields(1)%v(i) + g%n
  end do
  if (any(g%u /= -1)) error stop 2
  !$acc exit data copyout(g%u)
  if (any(g%u /= [(i + 41, i = 1, 40)])) error stop 3
end program
