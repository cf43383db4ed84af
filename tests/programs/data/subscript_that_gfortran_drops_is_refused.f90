! A subscript before a `%` is an error if gfortran would not compute it.
! flags: -acc
! refused with: cannot compute the subscript in .p%x.
program main
  type row
    real, allocatable :: x(:)
  end type
  type(row) :: p(2)
  integer :: chosen(2)
  chosen = [1, 2]
  allocate (p(2)%x(4))
  !$acc enter data copyin(p(maxval(chosen))%x)
end program
