! cuSOLVER solves a system, and finds the eigenvalues of a real and of a complex matrix.
program main
  use cusolverDn
  implicit none
  type(cusolverDnHandle) :: h
  integer, parameter :: values = CUSOLVER_EIG_MODE_NOVECTOR, upper = CUBLAS_FILL_MODE_UPPER
  real(8) :: a(2, 2), s(2, 2), b(2), w(2), v(2)
  complex(8) :: z(2, 2)
  real(8), allocatable :: work(:)
  complex(8), allocatable :: zwork(:)
  integer(4) :: pivots(2), info
  integer :: sizes(3)
  a = reshape([1, 4, 2, 4], [2, 2])
  s = reshape([2, 1, 1, 2], [2, 2])
  z = reshape([(3, 0), (0, -2), (0, 2), (3, 0)], [2, 2])
  b = [7, 20]
  call ok(cusolverDnCreate(h))
  !$acc data copyin(a, s, z) copy(b) copyout(w, v, info) create(pivots)
  !$acc host_data use_device(a, s, z, w, v)
  call ok(cusolverDnDgetrf_bufferSize(h, 2, 2, a, 2, sizes(1)))
  call ok(cusolverDnDsyevd_bufferSize(h, values, upper, 2, s, 2, w, sizes(2)))
  call ok(cusolverDnZheevd_bufferSize(h, values, upper, 2, z, 2, v, sizes(3)))
  !$acc end host_data
  allocate(work(maxval(sizes)), zwork(sizes(3)))
  !$acc data create(work, zwork)
  !$acc host_data use_device(a, s, z, b, w, v, info, pivots, work, zwork)
  call ok(cusolverDnDgetrf(h, 2, 2, a, 2, work, pivots, info))
  call ok(cusolverDnDgetrs(h, CUBLAS_OP_N, 2, 1, a, 2, pivots, b, 2, info))
  call ok(cusolverDnDsyevd(h, values, upper, 2, s, 2, w, work, sizes(2), info))
  call ok(cusolverDnZheevd(h, values, upper, 2, z, 2, v, zwork, sizes(3), info))
  !$acc end host_data
  !$acc end data
  !$acc end data
  if (any(abs([b, w, v] - [3, 2, 1, 3, 1, 5]) > 1d-12) .or. info /= 0) error stop 'values'
  call ok(cusolverDnDestroy(h))
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= CUSOLVER_STATUS_SUCCESS) error stop int(status)
  end subroutine
end program
