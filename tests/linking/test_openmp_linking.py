"""OpenMP device code with other libraries' code and data: its own, OpenACC's and CUDA's."""

import pytest

from support import Project, checks, each_check, shell
from support.projects import HERE

FILES = {
    "base.c": """
        #include <omp.h>
        #pragma omp declare target
        double factor = 1;
        static int calls;
        double scaled(double x) { return factor * x; }
        void count_call(void) {
        #pragma omp atomic
          calls++;
        }
        int team_total(int n) {
          int sum = 0;
        #pragma omp parallel for reduction(+ : sum)
          for (int i = 0; i < n; i++) sum += i;
          return sum;
        }
        #pragma omp end declare target

        void set_factor(double value) {
          factor = value;
        #pragma omp target update to(factor)
          factor = -1;
        }
        double take_calls(void) {
          int seen;
        #pragma omp target map(from : seen)
          seen = calls, calls = 0;
          return seen;
        }
    """,
    "routine.c": """
        #pragma acc routine seq
        long next_ticket(long *counter) { return ++*counter << 32; }
        #pragma acc routine seq
        float halve(float x, signed char sign) { return sign * x / 2; }
    """,
    "user.c": """
        #include "check.h"
        #pragma omp declare target
        extern double factor;
        double scaled(double);
        void count_call(void);
        int team_total(int);
        long next_ticket(long *);
        float halve(float, signed char);
        #pragma omp end declare target
        void set_factor(double);
        double take_calls(void);

        CHECK(functions_and_variables_of_another_library) {
          double flat = 0, serial = 0;
          set_factor(3);
        #pragma omp target teams distribute parallel for reduction(+ : flat)
          for (int i = 0; i < 100; i++) flat += scaled(i);
        #pragma omp target map(serial)
          serial = scaled(2) + factor;
          EXPECT(flat, 3 * 4950);
          EXPECT(serial, 9);
        }

        CHECK(nests_and_teams_share_a_static_variable) {
        #pragma omp target teams distribute parallel for
          for (int i = 0; i < 100; i++) count_call();
        #pragma omp target
          count_call();
          EXPECT(take_calls(), 101);
        }

        CHECK(callee_starts_threads_on_the_callers_stacks) {
          int totals[20];
        #pragma omp target teams distribute parallel for map(from : totals)
          for (int i = 0; i < 20; i++) totals[i] = team_total(i);
          EXPECT_EACH(totals, 20, i * (i - 1) / 2);
        }

        CHECK(acc_routine_runs_once_and_every_lane_gets_its_result) {
          long counter = 0, seen[64];
          float half = 0;
        #pragma omp target map(counter, seen, half)
          {
            long ticket = next_ticket(&counter);
            half = halve(5, -1);
        #pragma omp simd
            for (int i = 0; i < 64; i++) seen[i] = (ticket >> 32) + halve(2 * i, 1);
          }
          EXPECT(counter, 1);
          EXPECT(half, -2.5);
          EXPECT_EACH(seen, 64, 1 + i);
        }
    """,
    "acc_user.c": """
        #pragma acc routine seq
        double scaled(double);
        #pragma acc routine seq
        int team_total(int);
        double acc_scaled(double x) {
        #pragma acc serial copy(x)
          x = scaled(x);
          return x;
        }
        double acc_team_total(int n) {
        #pragma acc serial copy(n)
          n = team_total(n);
          return n;
        }
    """,
}
LIBRARIES = Project(
    {"check.h": (HERE / "check.h").read_text(), **FILES},
    """
    gpuld-cc -fopenmp -foffload=nvptx-none -O2 -shared base.c -o libbase.so
    gpuld-cc -acc -O2 -shared routine.c -o libroutine.so
    gpuld-cc -mp=gpu -O2 -shared user.c -L. -lbase -lroutine -Wl,-rpath,'$ORIGIN' -o libuser.so
    gpuld-cc -acc -O2 -shared acc_user.c -L. -lbase -Wl,-rpath,'$ORIGIN' -o libacc_user.so
    """,
    "libuser.so",
)
CUDA = Project(
    {
        "device.cu": """
        extern "C" __device__ double bump(double *sum, double part) { return atomicAdd(sum, part) + part; }
        extern "C" __device__ int team_total(int);
        static __device__ int negated(int x) { return -x; }
        extern "C" __device__ int through(int (*function)(int), int x) { return function(x); }
        extern "C" __device__ void choose(int (**function)(int)) { *function = negated; }

        __global__ void totals(int *sum) { atomicAdd(sum, team_total(threadIdx.x)); }
        extern "C" double totals_in_a_kernel(void) {
          int *sum, result = 0;
          cudaMalloc(&sum, sizeof result);
          cudaMemcpy(sum, &result, sizeof result, cudaMemcpyHostToDevice);
          totals<<<2, 5>>>(sum);
          cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
          cudaFree(sum);
          return result;
        }
    """,
        "cuda_user.c": """
        #pragma omp declare target
        double bump(double *, double);
        int through(int (*)(int), int);
        void choose(int (**)(int));
        int team_total(int n) {
          int sum = 0;
        #pragma omp parallel for reduction(+ : sum)
          for (int i = 0; i < n; i++) sum += i;
          return sum;
        }
        #pragma omp end declare target
        double pointers(void) {
          int result = 0;
        #pragma omp target map(result)
          {
            int (*chosen)(int);
            choose(&chosen);
            result = chosen(through(team_total, 100));
          }
          return result;
        }
        double bumps(void) {
          double total = 0, first = 0;
        #pragma omp target map(total, first)
          {
            first = bump(&total, 1000);
        #pragma omp simd
            for (int i = 0; i < 50; i++) bump(&total, 1);
          }
        #pragma omp target teams distribute parallel for map(total)
          for (int i = 0; i < 7; i++) bump(&total, 1);
          return total + first;
        }
    """,
    },
    "gpuld-cc -mp=gpu -O2 -shared cuda_user.c device.cu -o libcuda_user.so",
    "libcuda_user.so",
)

MIXED = checks(
    "mixed.c",
    r"""
    #include <omp.h>
    #include <openacc.h>

    #pragma omp declare target
    static double offset = 1;
    __attribute__((noinline)) static const char *word(int i) { return i ? "three" : "one"; }
    #pragma omp end declare target

    #pragma acc routine seq
    __attribute__((noinline)) static double row_sum(const double *row, int n) {
      double sum = offset;
    #pragma acc loop seq
      for (int i = 0; i < n; i++) sum += row[i];
      return sum;
    }

    CHECK(one_present_table) {
      double a[100];
      for (int i = 0; i < 100; i++) a[i] = i;
    #pragma acc enter data copyin(a)
      EXPECT(omp_target_is_present(a, omp_get_default_device()), 1);
      a[7] = -1;
    #pragma omp target teams distribute parallel for map(a)
      for (int i = 0; i < 100; i++) a[i] *= 2;
    #pragma acc parallel loop present(a)
      for (int i = 0; i < 100; i++) a[i] += 1;
      EXPECT(a[7], -1);
    #pragma omp target exit data map(from : a)
      EXPECT(acc_is_present(a, sizeof a), 0);
      EXPECT_EACH(a, 100, 2 * i + 1);
    }

    CHECK(one_file_shares_functions_and_variables) {
      double row[3] = {1, 2, 3}, by_acc = 0, by_omp = 0;
    #pragma omp target
      offset = 10;
    #pragma acc serial copy(by_acc)
      by_acc = row_sum(row, 3) + word(0)[0], offset = 20;
    #pragma omp target map(by_omp)
      by_omp = row_sum(row, 2) + word(by_acc > 0)[0];
      EXPECT(by_acc, 16 + 'o');
      EXPECT(by_omp, 23 + 't');
    }
    """,
    "-acc -mp=gpu -O2",
)


@pytest.mark.devices("emulated", "checked", "nvidia")
@each_check(LIBRARIES)
def test_across_libraries(device, check):
    device.check(LIBRARIES, check)


@each_check(MIXED)
def test_with_openacc_in_one_file(device, check):
    device.check(MIXED, check)


def test_openacc_calls_a_declare_target_function(device):
    device.python(LIBRARIES, "load('libbase.so').set_factor(4.0); expect(load('libacc_user.so').acc_scaled(2.0), 8)")


@pytest.mark.devices("checked", "nvidia")
def test_openacc_reaches_openmp_constructs(device):
    device.python(LIBRARIES, "expect(load('libacc_user.so').acc_team_total(4), 6)")


@pytest.mark.devices("nvidia", "fake")
def test_cuda_function_runs_once_for_each_call(device):
    total = device.call(CUDA, "bumps")
    assert total == (2057 if device.name == "nvidia" else 0)


@pytest.mark.devices("nvidia", "fake")
@pytest.mark.parametrize(("function", "result"), [("pointers", -4950), ("totals_in_a_kernel", 20)])
def test_cuda_calls_openmp_functions(device, function, result):
    assert device.call(CUDA, function) == (result if device.name == "nvidia" else 0)


REGION = "void f(int *x) {\n#pragma omp target map(x[:1])\n  *x = 1;\n}\n"


@pytest.mark.parametrize(
    ("flags", "offloads"),
    [("-mp", False), ("-mp=gpu -foffload=disable", False), ("-acc -mp", True), ("-acc=host -mp=gpu", True)],
)
def test_flags_decide_where_regions_run(tmp_path, flags, offloads):
    (tmp_path / "f.c").write_text(REGION)
    done = shell(f"gpuld-cc {flags} -c f.c; nm -u f.o", tmp_path)
    assert ("gpuld_shim_target" in done.stdout, "GOMP_target_ext" in done.stdout) == (offloads, not offloads)
    assert ("target regions run on the host" in done.stderr) == (not offloads)


def test_program_of_routines_alone_takes_them_from_gpuld(tmp_path):
    (tmp_path / "f.c").write_text("#include <omp.h>\nint main(void) { return omp_get_num_devices() != 1; }\n")
    shell("gpuld-cc -mp=gpu f.c; GPULD_DEVICE=emulated ./a.out", tmp_path)


def test_directive_in_device_code_is_refused(tmp_path):
    (tmp_path / "f.c").write_text(f"#pragma omp declare target\n{REGION}#pragma omp end declare target\n")
    done = shell("gpuld-cc -mp=gpu -c f.c", tmp_path, check=False)
    assert done.returncode == 1
    assert "f.c:3:9: error: this OpenMP directive cannot be used in device code" in done.stderr
