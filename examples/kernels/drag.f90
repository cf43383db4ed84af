! The library that drag.py's own device code links against.
module drag
  use iso_c_binding
  implicit none
  real(c_double) :: coefficient = 1
  !$acc declare create(coefficient)
contains
  real(c_double) function force(speed) bind(c)
    !$acc routine seq
    real(c_double), value :: speed
    force = -coefficient * speed**2
  end function

  subroutine set_coefficient(value) bind(c)
    real(c_double), value :: value
    coefficient = value
    !$acc update device(coefficient)
  end subroutine
end module
