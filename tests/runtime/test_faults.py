"""Fails each allocation, file operation and driver call in turn; tests/injection/sweep.c says what must then hold."""

import re

import pytest

from support import PREFIX, Project

STEPS = Project(
    {
        "steps.h": """
            #include <openacc.h>
            #include <stdlib.h>
            // The fake driver moves data and runs no kernel.
            #define KERNELS_RUN (getenv("GPULD_DEVICE")[0] == 'e')
            #pragma acc routine seq
            int scaled(int x);
            void sweep_await_fork(void);
            __attribute__((constructor)) static void after_the_runtime(void) { sweep_await_fork(); }
            """,
        "base.c": """
            #include "steps.h"
            int factor = 3, linked[4];
            #pragma acc declare copyin(factor) link(linked)
            int scaled(int x) { return factor * x; }

            int declared(void) {
              int seen = 0;
              #pragma acc data copy(factor)
              {
                #pragma acc update self(factor)
              }
              #pragma acc serial copyin(linked) copyout(seen)
              seen = linked[0] + factor;
              return factor != 3 || !acc_is_present(&factor, sizeof factor) || (KERNELS_RUN && seen != 3);
            }
            """,
        "user.c": """
            #include "steps.h"
            static double cells[3000];
            static struct { int size; double *data; } holder = {3000, cells};

            int reduces(void) {
              int sum = 0, private[1500] = {1};
              #pragma acc parallel loop reduction(+:sum) firstprivate(private)
              for (int i = 0; i < 10; i++) sum += scaled(i) * private[0];
              return KERNELS_RUN && sum != 135;
            }

            int attaches(void) {
              double *there;
              int wrong = 0;
              if (!acc_is_present(&holder, sizeof holder)) acc_copyin(&holder, sizeof holder);
              for (int i = 0; i < 3000; i++) cells[i] = i;
              #pragma acc data copy(holder.data[0:3000])
              {
                acc_memcpy_from_device(&there, acc_deviceptr(&holder.data), sizeof there);
                wrong += there != acc_deviceptr(cells);
                #pragma acc parallel loop present(holder) async(1)
                for (int i = 0; i < 3000; i++) holder.data[i] += 1;
                #pragma acc wait(1) async(2)
                #pragma acc wait
                cells[7] = -1;
              }
              return wrong + (cells[7] != 7 + KERNELS_RUN) + (holder.data != cells);
            }
            """,
        "target.c": """
            #include "steps.h"
            int offloads(void) {
              int values[8] = {5};
              #pragma omp target data map(tofrom: values)
              {
                values[0] = 0;
                #pragma omp target teams distribute parallel for
                for (int i = 0; i < 8; i++) values[i] += i;
              }
              return values[0] != 5 || values[7] != 7 * KERNELS_RUN;
            }
            """,
        "state.f90": """
            module state
              real(8), allocatable, target :: field(:)
              !$acc declare create(field)
            contains
              subroutine renew(data) bind(c)
                use iso_c_binding
                type(c_ptr) :: data
                if (.not. allocated(field)) allocate(field(100))
                field = 2
                !$acc update device(field)
                data = c_loc(field)
              end subroutine
            end module
            """,
        "follow.c": """
            #include "steps.h"
            extern void *descriptor __asm__("__state_MOD_field");
            void renew(void **data);
            int allocates(void) {
              void *data, *there;
              renew(&data);
              acc_memcpy_from_device(&there, acc_deviceptr(&descriptor), sizeof there);
              return !there || there != acc_deviceptr(data);
            }
            """,
    },
    """
    gpuld-cc -acc -O2 -fPIC -shared base.c -o base.so
    gpuld-cc -acc -O2 -fPIC -shared user.c ./base.so -o user.so
    gpuld-cc -mp=gpu -O2 -fPIC -shared target.c -o target.so
    gpuld-fortran -acc -O2 -fPIC -shared state.f90 follow.c -o state.so
    """,
)
OPENACC = ["base.so:declared", "user.so:reduces", "user.so:attaches", "state.so:allocates"]
OPENMP = ["target.so:offloads"]
SANITIZED = PREFIX / "sanitized"


def sweep(device, kind, mode, steps, build=PREFIX, **variables):
    """The number of runs, and the errors that they reported."""
    program = build / "tests" / "injection" / "sweep"
    variables = {"NV_ACC_MEM_MANAGE": 0 if mode == "lasting" else None, "ASAN_OPTIONS": "detect_leaks=0", **variables}
    *errors, runs = device.run(STEPS, program, kind, mode, *steps, **variables).stdout.splitlines()
    return int(runs), errors


@pytest.mark.devices("emulated", "fake")
@pytest.mark.parametrize("mode", ["once", "lasting"])
def test_any_allocation_may_fail(device, mode):
    runs, errors = sweep(device, "memory", mode, OPENACC)
    assert len(errors) > runs / 2 > 50
    assert [error for error in errors if not re.search("out of (host|device) memory", error)] == []


def test_any_allocation_of_a_target_region_may_fail(fake):
    runs, errors = sweep(fake, "memory", "once", OPENMP)
    assert len(errors) > runs / 2 > 10


@pytest.mark.parametrize("mode", ["once", "lasting"])
@pytest.mark.parametrize("steps", [OPENACC, OPENMP], ids=["openacc", "openmp"])
def test_any_driver_call_may_fail(fake, steps, mode):
    runs, errors = sweep(fake, "driver", mode, steps)
    assert len(errors) > runs / 2 > 10


@pytest.mark.skipif(not SANITIZED.exists(), reason="`make sanitized` has not been run")
@pytest.mark.parametrize("kind", ["memory", "driver"])
def test_no_failure_misuses_memory_under_the_address_sanitizer(fake, kind):
    runs, errors = sweep(fake, kind, "once", OPENACC, SANITIZED)
    assert len(errors) > runs / 2 > 50


@pytest.mark.parametrize("mode", ["once", "lasting"])
def test_trouble_with_a_file_is_only_a_cache_miss(fake, mode):
    runs, errors = sweep(fake, "files", mode, OPENACC[:1])
    assert (runs > 4, errors) == (True, [])


def test_any_step_of_a_link_that_fills_the_cache_may_fail(fake):
    runs, errors = sweep(fake, "link", "once", OPENACC[:1])
    assert runs > 20 and len(errors) > 3


@pytest.mark.devices("emulated")
def test_a_child_may_be_forked_at_any_moment_of_loading(device):
    runs, errors = sweep(device, "any", "fork", OPENACC[:2])
    assert (runs > 8, errors) == (True, [])
