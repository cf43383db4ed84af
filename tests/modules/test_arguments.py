"""What reaches a library from the modules' calls. The libraries here only print their arguments."""

import pytest

from support import Project

MOCKS = r"""
    #include <stdio.h>
    #include <string.h>
    static int mode;
    int cufftMakePlanMany(int plan, int rank, int *n, int *in, int a, int b, int *out, int c, int d, int type,
                          int batch, long *size) {
      printf("%d %d %d,%d %d %d %d %d %d %d %d %d ", plan, rank, n[0], n[1], in ? in[1] : -1, a, b,
             out ? out[1] : -1, c, d, type, batch);
      *size = batch == 1 ? 77 : 1L << 40;
      return 0;
    }
    int cufftExecD2Z(int plan, double *in, double *out) { return !printf("%g %td ", plan == 1 ? *in : 0, out - in); }
    int curandGenerateNormalDouble(void *g, double *x, long n, double mean, double deviation) {
      return !printf("%ld %g %g", n, mean, deviation);
    }
    int cudaEventRecord(void *event, void *stream) { return !printf("%ld ", (long)stream); }
    int cudaEventElapsedTime(float *time, void *first, void *last) { return !(*time = 1.5f); }
    int cudaMemcpyAsync(void *to, void *from, long bytes, int kind, long stream) {
      return !printf("%ld,%ld ", bytes, stream);
    }
    int cudaMemsetAsync(char *to, int byte, long bytes, void *stream) { return !memset(to, byte, bytes); }
    int cudaMemset2DAsync(char *to, long pitch, int byte, long width, long height, void *stream) {
      while (height--) memset(to + height * pitch, byte, width);
      return 0;
    }
    int cudaGetDeviceProperties(char *properties, int device) { return !strcpy(properties, "Mock"); }
    int cudaDeviceGetAttribute(int *value, int attribute, int device) { return !(*value = attribute); }
    const char *cublasGetStatusString(int status) { return ""; }
    int cublasCreate_v2(long *handle) { static long count; return !(*handle = ++count); }
    int cublasGetPointerMode_v2(long handle, int *old) { return *old = mode, 0; }
    int cublasSetPointerMode_v2(long handle, int new) { return mode = new, 0; }
    int cublasCgemv_v2(long handle, int t, int m, int n, float *alpha, float *a, int lda, float *x, int incx,
                       float *beta, float *y, int incy) {
      printf("%ld %d %d %d %g %g %d %g %d %g %g %d", handle, t, m, n, alpha[1], a[1], lda, *x, incx, *beta, *y, incy);
      return 7;
    }
    int cublasIdamax_v2(long handle, int n, double *x, int incx, int *answer) { return !(*answer = 3 + mode); }
    int cublasZscal_v2(long handle, int n, double *alpha) { return !printf("%ld %g ", (long)alpha % 16, alpha[1]); }
    int cublasZdotu_v2(long handle, int n, void *x, int incx, void *y, int incy, double *answer) {
      if (!mode) answer[0] = 5, answer[1] = 6;
      return !printf("%ld ", (long)answer % 16);
    }
    int cusparseGetPointerMode(long handle, int *old) { return *old = 0; }
    int cusparseSetPointerMode(long handle, int new) { return 1; }
    int cusparseSpMV(long handle, int op, float *alpha, long a, long x, double *beta) {
      return !printf("%ld %g %ld %g ", (long)alpha % 8, alpha[1], (long)beta % 16, beta[1]);
    }
    int cublasDrot_v2(long handle) { return !printf("%d ", mode); }
    """
PROGRAM = """
    use cudafor
    use cufft
    use curand
    use cublas
    use cusparse
    use openacc
    implicit none
    type, bind(c) :: askew
      real(8) :: first = 0
      complex(8) :: z = (1, 2)
      real(4) :: second = 0
      complex(4) :: c = (3, 4)
    end type
    type(askew), allocatable :: odd
    type(cusparseHandle) :: sparse
    type(cusparseSpMatDescr) :: matrix
    type(cusparseDnVecDescr) :: vector
    complex(8) :: z(1)
    type(curandGenerator) :: generator
    type(cudaEvent) :: event
    type(cudaDeviceProp) :: prop
    type(cublasHandle) :: handle
    type(c_ptr) :: address, other
    real(8), allocatable :: grown(:)
    character(20) :: case
    integer :: status, bytes, largest, sizes(2) = [5, 6]
    integer(4) :: small
    integer, pointer :: nothing(:) => null()
    real :: time
    real(8), target :: x(4) = [1, 2, 3, 4], c, s
    complex(4) :: a(1, 1) = (0, 4), u(1) = 6, v(1) = 9
    call get_command_argument(1, case)
    select case (case)
    case ('sizes')
      status = cufftMakePlanMany(1, 2_8, sizes, [7, 8], 3_2, 4, nothing, 9_1, 10, CUFFT_D2Z, 1, bytes)
      status = cufftMakePlanMany(1, 2, sizes(1), null(), 3, 4, sizes, 9, 10, CUFFT_D2Z, 1, small)
      print *, bytes, small
    case ('addresses')
      status = cufftExecD2Z(1, x(2), x(4:))
      !$acc enter data copyin(x)
      address = acc_deviceptr(x(2))
      status = cufftExecD2Z(2, address, acc_deviceptr(x(1)))
    case ('device')
      grown = x
      !$acc data create(x, grown)
      address = acc_deviceptr(x)
      other = acc_deviceptr(grown)
      !$acc host_data use_device(x, grown)
      status = cufftExecD2Z(2, address, x)
      status = cufftExecD2Z(2, address, x(3))
      status = cufftExecD2Z(2, address, x(2:))
      status = cufftExecD2Z(2, other, grown)
      status = cufftExecD2Z(2, other, grown(4))
      !$acc end host_data
      call through_dummies(x, grown)
      !$acc end data
    case ('host')
      address = c_loc(x)
      status = cufftExecD2Z(1, address, x)
    case ('reals')
      status = curandGenerateNormal(generator, x, size(x), 0.5, 2d0)
      status = cudaEventElapsedTime(time, event, event)
      print '(f4.1)', time
    case ('streams')
      status = cudaEventRecord(event, 0) + cudaEventRecord(event, 2_8**40)
    case ('copies')
      status = cudaMemcpyAsync(x, x, 3, 4096_8)
      status = cudaMemcpyAsync(c_null_ptr, x, 2, cudaMemcpyHostToDevice)
      status = cudaMemcpyAsync(c_null_ptr, c_null_ptr, 5, stream=1)
      status = cudaMemset(x, 2.5d0, 2)
      status = cudaMemset(x(4), 0, 1)
      print '(4f4.1)', x
    case ('properties')
      status = cudaGetDeviceProperties(prop, 0)
      print *, trim(prop%name), prop%textureAlignment, prop%minor, prop%maxGridSize, prop%managedMemory
      print *, cudaGetErrorString(cudaErrorMemoryAllocation)
    case ('letters')
      call cublasCgemv('conjugate', 1, 2, (0.0_4, 3.0_4), a, 5, u, 7, (8.0_4, 0.0_4), v, 10)
      status = cublasGetError()
      print *, status, cublasGetError(), cublasIdamax(4, x, 1)
    case ('modes')
      status = cublasCreate(handle)
      !$acc data create(c, s)
      !$acc host_data use_device(c, s)
      status = cublasDrot_v2(handle, 1, x, 1, x, 1, c, s)
      !$acc end host_data
      status = cublasDrot_v2(handle, 1, x, 1, x, 1, c, s)
      status = cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE)
      status = cublasIdamax_v2(handle, 4, x, 1, largest)
      status = cublasGetPointerMode(handle, bytes)
      print *, largest, bytes
      !$acc end data
    case ('aligned')
      allocate(odd)
      status = cublasCreate(handle)
      call cublasZscal(1, odd%z, z, 1)
      status = cublasZdotu_v2(handle, 1, z, 1, z, 1, odd%z)
      status = cusparseSpMV(sparse, 0, odd%c, matrix, vector, odd%z, vector, 0, 0, x)
      !$acc data create(odd)
      !$acc host_data use_device(odd)
      status = cublasZdotu_v2(handle, 1, z, 1, z, 1, odd%z)
      !$acc end host_data
      !$acc end data
    case ('mixed')
      !$acc enter data create(c)
      !$acc host_data use_device(c)
      call cublasDrot(1, x, 1, x, 1, c, s)
      !$acc end host_data
    case ('real')
      status = cufftExecD2Z(1.0, x, x)
    case ('large')
      status = cufftExecD2Z(2_8**31, x, x)
    case ('gaps')
      status = cufftExecD2Z(1, x(::2), x)
    case ('small')
      status = cufftMakePlanMany(1, 2, sizes, null(), 3, 4, null(), 9, 10, CUFFT_D2Z, 2, small)
    case ('letter')
      call cublasCgemv('X', 1, 2, a(1, 1), a, 5, u, 7, a(1, 1), v, 10)
    end select
    contains
    subroutine through_dummies(sized, shaped)
      real(8) :: sized(2, *), shaped(:)
      !$acc host_data use_device(sized, shaped)
      status = cufftExecD2Z(2, address, sized)
      status = cufftExecD2Z(2, other, shaped)
      !$acc end host_data
    end subroutine
    end
    """
CALLS = Project(
    {"mocks.c": MOCKS, "main.f90": PROGRAM},
    """
    gcc -c mocks.c
    flags="-acc -O1 main.f90 mocks.o -cuda -Wl,--gc-sections"
    gpuld-fortran $flags -o usual
    gpuld-fortran $flags -i8 -r8 -o wide
    """,
)


@pytest.mark.parametrize("program", ["./usual", "./wide"])
@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("sizes", "1 2 5,6 8 3 4 -1 9 10 106 1 1 2 5,6 -1 3 4 6 9 10 106 1 77 77"),
        ("addresses", "2 2 0 -1"),
        ("device", "0 0 0 2 0 1 0 0 0 3 0 0 0 0"),
        ("reals", "4 0.5 2 1.5"),
        ("streams", "0 1099511627776"),
        ("copies", "24,4096 16,0 5,1 2.5 2.5 3.0 0.0"),
        ("properties", "Mock 14 76 5 6 7 83 out of memory"),
        ("letters", "1 2 1 2 3 4 5 6 7 8 9 10 7 0 3"),
        ("modes", "1 0 3 1"),
        ("aligned", "0 2 0 0 4 0 6 8"),
    ],
)
def test_arguments_of_any_kind_arrive(fake, program, case, printed):
    assert fake.run(CALLS, program, case).stdout.split() == printed.split()


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("real", "cufftExecD2Z: `plan` must be an integer"),
        ("large", "cufftExecD2Z: `plan` does not fit in the 4 bytes"),
        ("host", "`idata` is a c_ptr to the host's ordinary memory"),
        ("gaps", "cufftExecD2Z: `idata` is not contiguous"),
        ("small", "cufftMakePlanMany: `workSize` is too small for its result"),
        ("letter", "`trans` is none of the letters"),
        ("mixed", "all on the host, or all on the device"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(fake, case, message):
    assert message in fake.run(CALLS, "./usual", case, status=1).stderr
