"""A routine of the module cublas that has BLAS's own name."""

import pytest

from support import Project

# Each library says that it was called, with the first letter and the first size.
EITHER = Project(
    {
        "device.c": """
            int cublasCreate_v2(long *handle) { return !(*handle = 1); }
            int cublasGetPointerMode_v2(long handle, int *mode) { return *mode = 0; }
            int cublasSetPointerMode_v2(void) { return 1; }
            const char *cublasGetStatusString(int status) { return "CUBLAS_STATUS_MOCKED"; }
            int cublasDgemv_v2(long handle, int t, int m) {
              return __builtin_printf("device %c %d\\n", "NT"[t], m), m > 2;
            }
            """,
        "host.c": 'void dgemv_(char *t, int *m) { __builtin_printf("host %c %d\\n", *t, *m); }',
        "main.f90": """
            use cublas
            real(8) :: a(2, 2), x(2), y(2)
            !$acc data create(a, x, y)
            !$acc host_data use_device(a, x, y)
            call dgemv('T', max(2, command_argument_count()), 2, 1d0, a, 2, x, 1, 0d0, y, 1)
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
      gpuld-fortran main.o -L. -Wl,-rpath,'$ORIGIN',--as-needed,--gc-sections -l$host -lcublas_mock -o with_$host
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


def test_a_failure_in_cublas_ends_the_program(fake):
    assert "dgemv: CUBLAS_STATUS_MOCKED" in fake.run(EITHER, "./with_host", "1", "2", "3", status=1).stderr
