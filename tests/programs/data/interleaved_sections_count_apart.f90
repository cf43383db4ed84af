! Sections that lie in each other's gaps are mapped, counted and copied apart.
! flags: -acc -O2
program main
  use openacc
  implicit none
  type particle
    real(8) :: x, v, q
  end type
  type(particle), target :: p(50)
  real(8), pointer :: x(:), v(:), q(:)
  integer :: i
  x => p%x; v => p%v; q => p%q
  x = 1; q = 3
  !$acc enter data copyin(x)
  v = 2
  call push(x, 1d0)
  !$acc parallel loop
  do i = 1, 50
    v(i) = v(i) + x(i)
  end do
  if (any(p%v /= 4) .or. any(p%x /= 1)) error stop 1
  !$acc enter data copyin(q)
  !$acc exit data copyout(x)
  if (any(p%x /= 2) .or. any(p%q /= 3)) error stop 2
  if (acc_is_present(p(1)%x) .or. acc_is_present(p(7)%v) .or. .not. acc_is_present(p(7)%q)) error stop 3
  !$acc exit data delete(q)
  if (acc_is_present(p(7)%q)) error stop 4
  call rows
contains
  subroutine push(y, by)
    real(8), pointer, optional :: y(:)
    real(8), value :: by
    integer :: i
    !$acc parallel loop present(y)
    do i = 1, size(y)
      y(i) = y(i) + by
    end do
  end subroutine
  subroutine rows
    integer :: a(3, 9)
    a = 1
    call acc_copyin(a(3, :))
    a(1, :) = 5
    call add(a(1, :), a(3, :))
    if (acc_is_present(a(1, :)) .or. .not. acc_is_present(a(3, 2:8))) error stop 5
    a(2:3, :) = 0
    call acc_copyout(a(3, :))
    if (any(a(1, :) /= 6) .or. any(a(2, :) /= 0) .or. any(a(3, :) /= 1)) error stop 6
  end subroutine
  subroutine add(y, z)
    integer :: y(:), z(:), i
    !$acc parallel loop copy(y) present(z)
    do i = 1, size(y)
      y(i) = y(i) + z(i)
    end do
  end subroutine
end program
