! Checks written in Fortran: `subroutine check_rule() bind(c)`, calling `expect(got, wanted)` on scalars or arrays.
! The first wrong value ends the process; a check that expects nothing fails too.
module checks
  use iso_c_binding, only: c_int
  use iso_fortran_env, only: error_unit
  implicit none
  private
  public :: expect
  integer(c_int), bind(c), public :: expectations_met = 0
  integer(c_int), bind(c), public :: values_are_ignored = 0 ! on the fake driver, which runs no kernel

  interface expect
    module procedure expect_double, expect_whole_double, expect_integer, expect_logical
  end interface
contains
  impure elemental subroutine expect_double(got, wanted)
    real(8), intent(in) :: got, wanted
    if (got /= wanted .and. values_are_ignored == 0) then
      write (error_unit, *) 'got', got, 'wanted', wanted, 'after', expectations_met, 'right values'
      stop 2
    end if
    expectations_met = expectations_met + 1
  end subroutine

  impure elemental subroutine expect_whole_double(got, wanted)
    real(8), intent(in) :: got
    integer, intent(in) :: wanted
    call expect_double(got, real(wanted, 8))
  end subroutine

  impure elemental subroutine expect_integer(got, wanted)
    integer, intent(in) :: got, wanted
    call expect_double(real(got, 8), real(wanted, 8))
  end subroutine

  impure elemental subroutine expect_logical(got, wanted)
    logical, intent(in) :: got, wanted
    call expect_integer(merge(1, 0, got), merge(1, 0, wanted))
  end subroutine
end module
