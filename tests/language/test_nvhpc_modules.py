"""`use cudafor`, `use cublas` and `use cusolverDn`."""

import re

import pytest

from support import PREFIX, ROOT, Project, library, shell
from support.projects import HERE

SOLVE = library(
    "solve.f90",
    """
    module solve
      use checks
      use cudafor
      use openacc
      implicit none
    contains
      subroutine check_cudafor() bind(c)
        integer :: count, device
        integer(cuda_stream_kind) :: stream
        integer(cuda_count_kind) :: free, total
        type(cudaEvent) :: event
        call expect(cudaGetDeviceCount(count), cudaSuccess)
        call expect(count, acc_get_num_devices(acc_device_nvidia))
        call expect(cudaSetDevice(0), cudaSuccess)
        call expect(cudaGetDevice(device), cudaSuccess)
        call expect(device, 0)
        call expect(cudaMemGetInfo(free, total), cudaSuccess)
        call expect(0 < free .and. free <= total, .true.)
        call expect(cudaStreamCreate(stream), cudaSuccess)
        call expect(cudaEventCreate(event), cudaSuccess)
        call expect(cudaEventRecord(event, stream), cudaSuccess)
        call expect(cudaStreamWaitEvent(acc_get_cuda_stream(1), event, 0), cudaSuccess)
        call expect(cudaStreamSynchronize(stream), cudaSuccess)
        call expect(cudaStreamDestroy(stream), cudaSuccess)
        call expect(cudaDeviceSynchronize(), cudaSuccess)
        call expect(cudaSetDevice(99) /= cudaSuccess, .true.)
        call expect(cudaGetLastError() /= cudaSuccess, .true.)
      end subroutine

      subroutine check_cublas() bind(c)
        use cublas
        real(8) :: a(2, 2), c(2, 2), x(2), y(2), dot
        complex(8) :: z(2), product
        complex(4) :: w(2)
        integer :: largest
        a = reshape([1, 2, 3, 4], [2, 2])
        x = [1, 2]
        y = [10, 20]
        z = [(1, 2), (3, 4)]
        w = z
        !$acc data copyin(a, x) copy(y, z, w) copyout(c)
        !$acc host_data use_device(a, c, x, y, z, w)
        call cublasDaxpy(2, 3d0, x, 1, y, 1)
        call cublasDgemv('N', 2, 2, 1d0, a, 2, x, 1, 1d0, y, 1)
        call cublasDgemm('T', 'N', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
        call cublasZscal(2, (0d0, 1d0), z, 1)
        call cublasCscal(2, (0.0, 2.0), w, 1)
        dot = cublasDdot(2, x, 1, x, 1)
        product = cublasZdotu(2, z, 1, z, 1)
        largest = cublasIdamax(4, a, 1)
        !$acc end host_data
        !$acc end data
        call expect(y, [20, 36])
        call expect([c], [5, 11, 11, 25])
        call expect([dot, product%re, product%im, dble(w(2)%re), dble(largest)], [5, 10, -28, -8, 4])
      end subroutine

      subroutine check_plain_blas() bind(c)
        use cublas
        real(8) :: a(2, 2), c(2, 2), dot
        a = reshape([1, 2, 3, 4], [2, 2])
        call multiply('T')
        call expect([c, dot], [5, 11, 11, 25, 30])
      contains
        subroutine multiply(how)
          character, intent(in) :: how
          !$acc data copyin(a) copyout(c)
          !$acc host_data use_device(a, c)
          call dgemm(how, 'No transpose', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
          dot = ddot(4, a, 1, a, 1)
          !$acc end host_data
          !$acc end data
        end subroutine
      end subroutine

      subroutine check_cublas_v2() bind(c)
        use cublas_v2
        type(cublasHandle) :: handle
        real(4), allocatable :: a(:, :), c(:, :)
        real(4) :: total
        a = reshape([1, 2, 3, 4], [2, 2])
        c = a
        call expect(cublasCreate(handle), CUBLAS_STATUS_SUCCESS)
        call expect(cublasSetStream(handle, acc_get_cuda_stream(1)), 0)
        !$acc data copyin(a) copy(c)
        !$acc host_data use_device(a, c)
        call expect(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, 1.0, a, 2, a, 2, 1.0, c, 2), 0)
        call expect(cublasSasum_v2(handle, 4, c, 1, total), 0)
        !$acc end host_data
        !$acc wait(1)
        !$acc end data
        call expect(dble([c, total]), [11, 16, 17, 24, 68])
        call expect(cublasDestroy(handle), 0)
      end subroutine

    #ifdef CUSOLVER
      subroutine check_cusolver() bind(c)
        use cusolverDn
        type(cusolverDnHandle) :: h
        integer, parameter :: values = CUSOLVER_EIG_MODE_NOVECTOR, upper = CUBLAS_FILL_MODE_UPPER, room = 2**21
        real(8) :: a(2, 2), s(2, 2), b(2), w(2), v(2)
        complex(8) :: z(2, 2)
        real(8), allocatable :: work(:)
        complex(8), allocatable :: zwork(:)
        integer :: pivots(2), info, sizes(3)
        a = reshape([1, 4, 2, 4], [2, 2])
        s = reshape([2, 1, 1, 2], [2, 2])
        z = reshape([(3, 0), (0, -2), (0, 2), (3, 0)], [2, 2])
        b = [7, 20]
        allocate(work(room), zwork(room))
        call expect(cusolverDnCreate(h), CUSOLVER_STATUS_SUCCESS)
        !$acc data copyin(a, s, z) copy(b) copyout(w, v, info) create(pivots, work, zwork)
        !$acc host_data use_device(a, s, z, b, w, v, info, pivots, work, zwork)
        call expect(cusolverDnDgetrf_bufferSize(h, 2, 2, a, 2, sizes(1)), 0)
        call expect(cusolverDnDsyevd_bufferSize(h, values, upper, 2, s, 2, w, sizes(2)), 0)
        call expect(cusolverDnZheevd_bufferSize(h, values, upper, 2, z, 2, v, sizes(3)), 0)
        call expect(sizes <= room, .true.)
        call expect(cusolverDnDgetrf(h, 2, 2, a, 2, work, pivots, info), 0)
        call expect(cusolverDnDgetrs(h, CUBLAS_OP_N, 2, 1, a, 2, pivots, b, 2, info), 0)
        call expect(cusolverDnDsyevd(h, values, upper, 2, s, 2, w, work, sizes(2), info), 0)
        call expect(cusolverDnZheevd(h, values, upper, 2, z, 2, v, zwork, sizes(3), info), 0)
        !$acc end host_data
        !$acc end data
        call expect(nint(1000 * [b, w, v, dble(info)]), [3000, 2000, 1000, 3000, 1000, 5000, 0])
        call expect(cusolverDnDestroy(h), 0)
      end subroutine
    #endif
    end module
    """,
    "-acc -O2 -cpp -cudalib $(gpuld-cc -cudalib=cusolver -shared -xc /dev/null -o probe.so && echo -DCUSOLVER)",
    {"check.f90": (HERE / "check.f90").read_text()},
)


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize("name", ["cudafor", "cublas", "plain_blas", "cublas_v2", "cusolver"])
def test_values(device, name):
    if name == "cusolver" and not (SOLVE.folder / "probe.so").exists():
        pytest.skip("no cuSOLVER")
    device.check(SOLVE, [name])


def test_every_interface_names_a_function_of_its_library():
    sources = ROOT / "src/fortran"
    libraries = re.findall(
        r"=> (\S+/lib(cudart|cublas|cusolver)\.so\S*)", shell("ldd libsolve.so", SOLVE.folder).stdout
    )
    assert "cudart" in {name for _, name in libraries}
    for path, name in libraries:
        text = "".join(file.read_text() for file in sources.glob({"cudart": "cudafor"}.get(name, name) + "*.f90"))
        declared = set(re.findall(r"name='(\w+)'", text))
        if name == "cublas":
            declared |= set(re.findall(r"name='gpuld_(cublas\w+)'", (PREFIX / "include/cublas_lib.h").read_text()))
        assert declared
        assert declared <= set(re.findall(r" T (\w+)", shell('nm -D "$FILE"', PREFIX, FILE=path).stdout))


def test_characters_and_complex_numbers_go_by_value(tmp_path):
    (tmp_path / "blas.c").write_text("""
        #include <stdio.h>
        typedef struct { float x, y; } single;
        void cublasCgemv(char t, int m, int n, single alpha, single *a, int lda, single *x, int incx, single beta,
                         single *y, int incy) {
          printf("%c %d %d %g %g %d %g %d %g %g %d", t, m, n, alpha.y, a->y, lda, x->x, incx, beta.x, y->x, incy);
        }
        """)
    (tmp_path / "main.f90").write_text("""
        use cublas
        complex :: a(1, 1) = (0, 4), x(1) = 6, y(1) = 9
        call multiply('Conjugate')
        contains
        subroutine multiply(t)
          character(*) :: t
          call cublasCgemv(t, 1, 2, (0.0, 3.0), a, 5, x, 7, (8.0, 0.0), y, 10)
        end subroutine
        end
        """)
    assert shell("gpuld-fortran main.f90 blas.c; ./a.out", tmp_path).stdout == "C 1 2 3 4 5 6 7 8 9 10"


# Each library says that it was called, with the first letter and the first size.
EITHER = Project(
    {
        "device.c": 'void cublasDgemv(char t, int m) { __builtin_printf("device %c %d\\n", t, m); }',
        "host.c": 'void dgemv_(char *t, int *m) { __builtin_printf("host %c %d\\n", *t, *m); }',
        "main.f90": """
            use cublas
            real(8) :: a(2, 2), x(2), y(2)
            !$acc data create(a, x, y)
            !$acc host_data use_device(a, x, y)
            call dgemv('T', 2, 2, 1d0, a, 2, x, 1, 0d0, y, 1)
            !$acc end host_data
            !$acc host_data use_device(a, x) if(command_argument_count() > 0)
            call dgemv('N', 1, 2, 1d0, a, 2, x, 1, 0d0, y, 1)
            !$acc end host_data
            !$acc end data
            end
            """,
    },
    """
    gcc -fPIC -shared device.c -o libcublas_mock.so
    gcc -fPIC -shared host.c -o libhost.so
    gcc -c host.c
    ar rc libhost_static.a host.o
    gpuld-fortran -acc -c main.f90
    for host in host host_static m; do
      gpuld-fortran main.o -L. -Wl,-rpath,'$ORIGIN',--as-needed -l$host -lcublas_mock -o with_$host
    done
    """,
)


@pytest.mark.parametrize("program", ["./with_host", "./with_host_static"])
def test_a_plain_blas_routine_runs_where_its_arrays_are(fake, program):
    assert fake.run(EITHER, program).stdout == "device T 2\nhost N 1\n"


def test_only_host_arrays_need_a_blas_for_the_host(fake):
    done = fake.run(EITHER, "./with_m", status=1)
    assert (done.stdout, "link with -lblas" in done.stderr) == ("device T 2\n", True)


def test_arrays_on_both_sides_are_refused(fake):
    assert "both the host and the GPU" in fake.run(EITHER, "./with_host", "mixed", status=1).stderr
