! Random numbers inside regions. src/devlib/fortran/curand.h has the code, and lays the states out as cuRAND does.
module curand_device
  implicit none

  type, bind(c) :: curandStateXORWOW
    integer(4) :: d, v(5), boxmuller_flag, boxmuller_flag_double
    real(4) :: boxmuller_extra
    real(8) :: boxmuller_extra_double
  end type

  type, bind(c) :: curandStatePhilox4_32_10
    integer(4) :: ctr(4), output(4), key(2), state, boxmuller_flag, boxmuller_flag_double
    real(4) :: boxmuller_extra
    real(8) :: boxmuller_extra_double
  end type

  include "curand_device_lib.h"
end module

module openacc_curand
  use curand_device
end module
