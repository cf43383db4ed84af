! cuBLAS's routines give right values in each of their three forms, with scalars on either side.
program main
  implicit none
  call without_a_handle
  call with_a_handle
contains
  subroutine without_a_handle
    use cublas
    use openacc
    real(8) :: a(2, 2), c(2, 2), t(2, 2), x(2), y(2), dot, three
    complex(8) :: z(2), product
    integer :: largest
    integer(8) :: stream
    character(9) :: turned = 'transpose'
    a = reshape([1, 2, 3, 4], [2, 2])
    t = reshape([1, 0, 2, 1], [2, 2])
    x = [1, 2]
    y = [10, 20]
    z = [(1, 2), (3, 4)]
    three = 3
    call ok(cublasSetStream(cublasGetHandle(), acc_get_cuda_stream(2)))
    !$acc data copyin(a, x, t, three) copy(y, z) copyout(c)
    !$acc host_data use_device(a, c, t, x, y, z, three)
    call cublasDaxpy(2, three, x, 1, y, 1)
    call dgemv('N', 2, 2, 1d0, a, 2, x, 1, 1d0, y, 1)
    call cublasDgemm(turned, 'N', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
    call dtrsm('L', 'U', 'N', 'U', 2, 2, 1d0, t, 2, c, 2)
    call cublasZscal(2, (0d0, 1d0), z, 1)
    dot = ddot(2, x, 1, x, 1)
    product = cublasZdotu(2, z, 1, z, 1)
    largest = cublasIdamax(4, a, 1)
    !$acc end host_data
    !$acc wait(2)
    !$acc end data
    call ok(cublasGetError())
    call ok(cublasGetStream(cublasGetHandle(), stream))
    if (stream /= acc_get_cuda_stream(2)) error stop 'stream'
    if (any(y /= [20, 36]) .or. any([c] /= [-17, 11, -39, 25])) error stop 'arrays'
    if (dot /= 5 .or. product /= (10, -28) .or. largest /= 4) error stop 'results'
    call ok(cublasShutdown())
  end subroutine

  subroutine with_a_handle
    use cublas_v2
    type(cublasHandle) :: handle
    real(4), allocatable :: a(:, :, :), c(:, :, :)
    real(4) :: on_host, on_device
    integer :: mode, largest
    a = reshape([1, 2, 3, 4, 1, 0, 0, 2], [2, 2, 2])
    c = a
    call ok(cublasCreate(handle))
    !$acc data copyin(a) copy(c) copyout(on_device)
    !$acc host_data use_device(a, c, on_device)
    call ok(cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, 1.0_4, a, 2, 4, a, 2, 4, 1.0_4, c, 2, 4, 2))
    call ok(cublasSasum(handle, 8, c, 1, on_device))
    call ok(cublasSasum_v2(handle, 4, c(1, 1, 2), 1, on_host))
    call ok(cublasIsamax(handle, 8, c, 1, largest))
    !$acc end host_data
    !$acc end data
    call ok(cublasGetPointerMode(handle, mode))
    if (any([c] /= [11, 16, 17, 24, 2, 0, 0, 6])) error stop 'batch'
    if (on_device /= 76 .or. on_host /= 8 .or. largest /= 4 .or. mode /= CUBLAS_POINTER_MODE_HOST) error stop 'scalars'
    call ok(cublasDestroy(handle))
  end subroutine

  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= 0) error stop int(status)
  end subroutine
end program
