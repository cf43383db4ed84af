! A long loop over levels fetches its data early, and computes no address from an argument that is absent.
! flags: -acc -O2
#define FOUR(x) x = 1 / (1 + x / (2 + 1 / (3 + x / 4.5d0)))
#define SIXTEEN(x) FOUR(x); FOUR(x); FOUR(x); FOUR(x)
module physics
  type state
    real(8), allocatable :: heat(:, :)
  end type
contains
  subroutine column(i, count, levels, t, species, old, total, shift, extra)
    !$acc routine seq
    integer :: i, count, levels, k, m
    real(8) :: t(:, :), species(count, levels, 3), total(count), x
    type(state) :: old
    integer, optional :: shift
    type(state), optional :: extra
    x = old%heat(i, 1)
    do k = levels, 1, -1
      if (x > 0) x = x + t(i, k)
      SIXTEEN(x)
      do m = 1, 3
        x = x + species(i, k, m)
      end do
      if (present(shift)) x = x + t(i + shift, k)
      if (present(extra)) x = x + extra%heat(i, k)
      if (k > 1) x = x + old%heat(i, k - 1)
    end do
    total(i) = x
  end subroutine
end module

program main
  use physics
  integer, parameter :: count = 40, levels = 5
  real(8) :: t(count, levels), species(count, levels, 3), total(count), wanted(count)
  type(state) :: old
  allocate(old%heat(count, levels))
  call random_number(t)
  call random_number(species)
  call random_number(old%heat)
  !$acc parallel loop copyin(t, species, old, old%heat) copyout(total)
  do i = 1, count
    call column(i, count, levels, t, species, old, total)
  end do
  do i = 1, count
    call column(i, count, levels, t, species, old, wanted)
  end do
  if (any(abs(total - wanted) > 1d-12)) stop 1
end program
