! cuSPARSE multiplies by a sparse matrix, with scalars on either side, and solves a tridiagonal system.
program main
  use cusparse
  implicit none
  type(cusparseHandle) :: handle
  type(cusparseSpMatDescr) :: matrix
  type(cusparseDnVecDescr) :: from, to
  integer :: rows(4) = [1, 3, 4, 5], columns(4) = [1, 3, 2, 3], width
  real(8) :: values(4) = [1, 2, 3, 4], x(3) = [1, 10, 100], y(3) = 1, two = 2
  real(8) :: below(3) = [0, 1, 1], middle(3) = 4, above(3) = [1, 1, 0], b(3) = [6, 12, 14]
  integer(c_size_t) :: bytes, more
  integer(1), allocatable :: buffer(:)
  integer, parameter :: plain = CUSPARSE_OPERATION_NON_TRANSPOSE, usual = CUSPARSE_SPMV_ALG_DEFAULT
  width = merge(CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I, kind(rows) == 4)
  call ok(cusparseCreate(handle))
  !$acc data copyin(rows, columns, values, x, two, below, middle, above) copy(y, b)
  !$acc host_data use_device(rows, columns, values, x, y, below, middle, above, b)
  call ok(cusparseCreateCsr(matrix, 3, 3, 4, rows, columns, values, width, width, CUSPARSE_INDEX_BASE_ONE, CUDA_R_64F))
  call ok(cusparseCreateDnVec(from, 3, x, CUDA_R_64F))
  call ok(cusparseCreateDnVec(to, 3, y, CUDA_R_64F))
  call ok(cusparseDgtsv2_bufferSizeExt(handle, 3, 1, below, middle, above, b, 3, more))
  !$acc end host_data
  call ok(cusparseSpMV_bufferSize(handle, plain, 1d0, matrix, from, 1d0, to, CUDA_R_64F, usual, bytes))
  allocate(buffer(max(bytes, more) + 16))
  !$acc data create(buffer)
  !$acc host_data use_device(buffer, two, below, middle, above, b)
  call ok(cusparseSpMV(handle, plain, 1d0, matrix, from, 1d0, to, CUDA_R_64F, usual, buffer))
  call ok(cusparseSpMV(handle, plain, two, matrix, from, two, to, CUDA_R_64F, usual, buffer))
  call ok(cusparseDgtsv2(handle, 3, 1, below, middle, above, b, 3, buffer))
  !$acc end host_data
  !$acc end data
  !$acc end data
  if (any(y /= [806, 122, 1602])) error stop 'product'
  if (any(abs(b - [1, 2, 3]) > 1d-12)) error stop 'solution'
  call ok(cusparseDestroySpMat(matrix))
  call ok(cusparseDestroy(handle))
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= CUSPARSE_STATUS_SUCCESS) error stop int(status)
  end subroutine
end program
