! The module has only constants and interfaces, so there is no object to link.
module openacc
  ! nvfortran's name for the type of a device address.
  use, intrinsic :: iso_c_binding, only: c_devptr => c_ptr
  implicit none
  include "openacc_lib.h"
end module
