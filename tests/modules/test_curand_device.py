"""The module openacc_curand draws the numbers of cuRAND's own header."""

import pytest

from support import Project

DRAW = """
    subroutine draw_STATE(start, numbers)
      use curand
      use openacc_curand
      integer(8) :: start(3)
      real(8) :: numbers(12)
      type(curandStateSTATE) :: state
      ACC serial copyin(start) copyout(numbers) private(state)
      call curand_init(start(1), start(2), start(3), state)
      do i = 1, 7, 6
        numbers(i) = curand_uniform(state)
        numbers(i + 1) = curand_uniform_double(state)
        numbers(i + 2) = curand_normal(state)
        numbers(i + 3) = curand_normal_double(state)
        call curand_init(5, int(i, 8), 3, state)
        numbers(i + 4) = curand_normal(state)
        numbers(i + 5) = curand_log_normal_double(state, 1d0, 0.5d0) + curand_normal(state)
      end do
      ACC end serial
    end subroutine
    """
COMPARE = """
    #define QUALIFIERS static inline
    #include <cmath>
    #include <cstdio>
    #include <cuda_runtime.h>
    #include <curand_kernel.h>
    typedef unsigned long long start_t[3];
    extern "C" void draw_xorwow_(start_t, double *), draw_philox4_32_10_(start_t, double *);

    template <class State> static int compare(start_t start, void draw(start_t, double *)) {
      double ours[12], theirs[12];
      State state;
      curand_init(start[0], start[1], start[2], &state);
      for (int i = 0; i < 12; i += 6) {
        theirs[i] = curand_uniform(&state), theirs[i + 1] = curand_uniform_double(&state);
        theirs[i + 2] = curand_normal(&state), theirs[i + 3] = curand_normal_double(&state);
        curand_init(5, i + 1, 3, &state);
        theirs[i + 4] = curand_normal(&state);
        theirs[i + 5] = curand_log_normal_double(&state, 1, 0.5) + curand_normal(&state);
      }
      draw(start, ours);
      int same = 0;
      for (int i = 0; i < 12; i++) same += std::fabs(ours[i] - theirs[i]) < (i % 6 == 1 || i % 6 == 3 ? 1e-13 : 1e-5);
      return same;
    }

    int main() {
      start_t starts[] = {{0, 0, 0}, {7, 1, 2}, {-3ULL, 123456789, 1ULL << 40 | 7}, {1ULL << 33, -1ULL, -1ULL}};
      int same = 0;
      for (auto &start : starts)
        same += compare<curandStateXORWOW>(start, draw_xorwow_) +
                compare<curandStatePhilox4_32_10>(start, draw_philox4_32_10_);
      printf("%d of 96", same);
    }
    """
SOURCE = "".join(DRAW.replace("STATE", state) for state in ("XORWOW", "Philox4_32_10")).replace("ACC", "!$acc")


def compared(flags):
    return Project(
        {"draw.f90": SOURCE, "compare.cpp": COMPARE},
        f"""
        echo '#include <curand.h>' | gpuld-c++ -cuda -fsyntax-only -xc++ - || exit 0
        gpuld-c++ -cuda -w -c compare.cpp
        gpuld-fortran {flags} -O1 draw.f90 compare.o -c++libs -o compare
        """,
    )


ON_THE_HOST = compared("-i8 -r8")
IN_A_REGION = compared("-acc")


def expect_the_same_numbers(device, project):
    if not (project.folder / "compare").exists():
        pytest.skip("the toolkit has no cuRAND")
    assert device.run(project, "./compare").stdout == "96 of 96"


@pytest.mark.devices("host")
def test_on_the_host(device):
    expect_the_same_numbers(device, ON_THE_HOST)


@pytest.mark.devices("emulated", "checked", "nvidia")
def test_in_a_region(device):
    expect_the_same_numbers(device, IN_A_REGION)
