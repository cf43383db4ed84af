! The stencil as Fortran models write it: nested loops over a module's allocatable arrays.
module grids
  use iso_c_binding
  implicit none
  real(c_double), allocatable :: old(:, :), new(:, :)
  integer :: n
contains
  subroutine grids_open(side, a, x) bind(c)
    integer(c_int), value :: side
    real(c_double), intent(in) :: a(side, side), x(side, side)
    n = side
    new = a
    old = x
    !$acc enter data copyin(old, new)
  end subroutine

  subroutine grids_stencil() bind(c)
    integer :: i, j
    !$acc parallel loop present(old, new)
    do j = 2, n - 1
      !$acc loop
      do i = 2, n - 1
        new(i, j) = 0.2d0 * (old(i, j) + old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  subroutine grids_close(side, a) bind(c)
    integer(c_int), value :: side
    real(c_double), intent(out) :: a(side, side)
    !$acc exit data delete(old) copyout(new)
    a = new
    deallocate (old, new)
  end subroutine
end module
