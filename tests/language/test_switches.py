"""No optimisation changes a result: one program prints the same with each switched off, and with no offload at all."""

import re

import pytest

from support import ROOT, Project, shell

SOURCES = {
    "work.c": """
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>

        enum { ROWS = 131, COLUMNS = 77, N = ROWS * COLUMNS, LARGE = 5 * 1000 * 1000 + 3 };
        static double a[N], x[N];
        void nests(int rows, int columns, double *a, const double *x);

        static void show(const char *name, const double *values, int n) {
          unsigned long long hash = 0;
          for (int i = 0; i < n; i++)
            hash = hash * 1000003 + (unsigned long long)(long long)(4 * values[i]);
          printf("%s %llx\\n", name, hash);
        }

        #pragma acc routine seq
        __attribute__((noinline)) static double weighed(float scale, double value, int i) {
          static const double weights[] = {2, 3, 5, 7};
          return scale * fmax(floor(value / 4), -3) * weights[i % 4];
        }

        static void levels(int rows, int columns, float scale) {
          #pragma acc parallel loop gang copyin(x) copyout(a)
          for (int row = 0; row < rows; row++) {
            double sum = 0;
            #pragma acc loop vector reduction(+ : sum)
            for (int column = 0; column < columns; column++)
              sum += x[row * columns + column];
            #pragma acc loop vector
            for (int column = 0; column < columns; column++)
              a[row * columns + column] = sum + weighed(scale, x[row * columns + column], column);
          }
          show("levels", a, N);
        }

        static void reductions(int n) {
          double sum = 7, least = 1e9;
          long bits = 0;
          #pragma acc parallel loop copyin(x[0:n]) reduction(+ : sum) reduction(min : least) reduction(^ : bits)
          for (int i = 0; i < n; i++)
            sum += x[i], least = fmin(least, x[i]), bits ^= (long)x[i] * i;
          #pragma omp target teams distribute parallel for map(to : x[0:n]) reduction(+ : sum)
          for (int i = 0; i < n; i++)
            sum += 2 * x[i];
          printf("reductions %g %g %ld\\n", sum, least, bits);
        }

        static void teams(int rows, int columns) {
          #pragma omp target teams distribute map(to : x) map(from : a)
          for (int row = 0; row < rows; row++) {
            double first = x[row * columns];
            #pragma omp parallel for
            for (int column = 0; column < columns; column++)
              a[row * columns + column] = x[row * columns + column] - first;
          }
          show("teams", a, N);
        }

        static void steps(int n) {
          #pragma acc data copyin(x) copyout(a)
          for (int step = 0; step < 3; step++) {
            #pragma acc parallel loop present(a, x)
            for (int i = 0; i < n; i++)
              a[i] = x[n - 1 - i] + step;
            #pragma acc parallel loop present(a)
            for (int i = 0; i < n; i++)
              a[i] *= 2;
          }
          show("steps", a, N);
        }

        static void copies(int n) {
          double *large = malloc(n * sizeof *large);
          for (int i = 0; i < n; i++)
            large[i] = i;
          #pragma acc parallel loop copy(large[0:n])
          for (int i = 0; i < n; i++)
            large[i] += i % 5;
          show("copies", large, n);
          free(large);
        }

        int main(void) {
          for (int i = 0; i < N; i++)
            x[i] = i * 7919 % 1009 - 500;
          levels(ROWS, COLUMNS, 0.5F);
          reductions(1), reductions(200), reductions(N);
          teams(ROWS, COLUMNS);
          nests(ROWS, COLUMNS, a, x), show("nests", a, N);
          steps(N);
          copies(100), copies(LARGE);
        }
        """,
    "nests.f90": """
        subroutine nests(rows, columns, a, x) bind(c)
          integer, value :: rows, columns
          real(8) :: a(columns, rows), x(columns, rows)
          integer :: i, j
          !$acc kernels copy(a) copyin(x)
          do j = 2, rows - 1
            do i = 2, columns - 1
              a(i, j) = a(i, j) + x(i - 1, j) - 2 * x(i, j + 1)
            end do
          end do
          !$acc end kernels
          !$acc parallel loop copy(a) copyin(x)
          do j = rows, 1, -3
            !$acc loop
            do i = 3, columns, 2
              a(i, j) = a(i, j) + j * x(i, j)
            end do
          end do
        end subroutine
        """,
}
AT_BUILD_TIME = [
    "ascending-loops",
    "by-value",
    "constant-loads",
    "deferred-waits",
    "flat-nests",
    "native-atomics",
    "prefetches",
    "trip-counts",
]
AT_RUN_TIME = ["compiling-ahead", "near-memory", "staged-copies"]


def program(disabled):
    build = f"GPULD_DISABLE={disabled} gpuld-fortran -acc -mp=gpu -O2 work.c nests.f90 -o work"
    return Project(SOURCES, build)


ON_THE_HOST = Project(SOURCES, "gfortran -O2 work.c nests.f90 -o work && ./work >printed && rm work")
TUNED = program("")


@pytest.mark.devices("checked", "nvidia")
@pytest.mark.parametrize("disabled", ["", *AT_BUILD_TIME, *AT_RUN_TIME], ids=lambda name: name or "none")
def test_a_result_is_the_hosts_with_an_optimisation_switched_off(device, disabled):
    project = program(disabled) if disabled in AT_BUILD_TIME else TUNED
    assert device.run(project, "./work", GPULD_DISABLE=disabled).stdout == (ON_THE_HOST.folder / "printed").read_text()


def test_every_switch_is_tried_here_and_is_in_the_manual_once(tmp_path):
    refusal = shell("GPULD_DISABLE=unknown gpuld-cc -acc -c -x c /dev/null", tmp_path, check=False).stderr
    known = sorted(refusal.partition("choose among")[2].replace(",", " ").split())
    assert sorted(AT_BUILD_TIME + AT_RUN_TIME) == known
    section = (ROOT / "docs/running.md").read_text().partition("## Optimisations")[2]
    assert sorted(re.findall(r"^- `([a-z-]+)`:", section, re.MULTILINE)) == known
