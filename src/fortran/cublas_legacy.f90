! cuBLAS as nvfortran has it: cublasDgemm takes the arguments of BLAS, and cublasDgemm_v2 takes a handle. dgemm itself
! runs where its arrays are.
module cublas
  use cublas_handles
  implicit none
  include "cublas_lib.h"
end module
