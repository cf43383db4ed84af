"""The PTX that the drivers emit: NVIDIA's tools accept it and its values are right, under each set of flags."""

import math
import re
import struct

import pytest

from support import ROOT, Project, library, shell
from support.projects import DRIVERS

SOURCES = {
    "c.c": """
        #include <assert.h>
        #include <complex.h>
        #include <math.h>
        #include <openacc.h>
        #include <stdio.h>
        #include <string.h>
        const double weights[4] = {1, 2, 3, 4};
        #pragma acc declare copyin(weights)
        #pragma acc routine seq
        __attribute__((noinline)) float blend(float a, double b) { return a / (a + 1) + b; }

        double c_math(int n) {
          double sum = 0;
        #pragma acc parallel loop reduction(+:sum)
          for (int i = 0; i < n; i++)
            sum += weights[i % 4] * sin(i) + pow(i, 1.5) + erf(i) + blend(1, i) + creal(cexp(I * i) / (i + I));
          return sum;
        }

        double c_print(int n) {
          int away;
        #pragma acc serial copyout(away)
          {
            char text[8];
            assert(n < 8);
            memset(text, n, n);
            memcpy(text, "device\\0", n);
            printf("%s %d\\n", text, n);
            away = acc_on_device(acc_device_not_host);
          }
          acc_wait_all();
          return away;
        }

        double c_workers(int n) {
          long total = 0;
        #pragma acc parallel loop gang reduction(+:total) num_workers(4)
          for (int i = 0; i < n; i++) {
            long row = 0;
        #pragma acc loop worker vector reduction(+:row)
            for (int j = 0; j < n; j++)
              row += j;
            total += row;
          }
          return total;
        }
        """,
    "cxx.cpp": """
        #include <algorithm>
        #include <cmath>
        #define PRAGMA(text) _Pragma(#text)
        #define REDUCE(name, op, start, step)                    \\
          template <class T> T name(int n) {                     \\
            T total = start;                                     \\
            PRAGMA(acc parallel loop reduction(op:total))        \\
            for (int i = 1; i <= n; i++)                         \\
              total = step;                                      \\
            return total;                                        \\
          }
        REDUCE(sum, +, 1, total + i)
        REDUCE(product, *, 3, total * (i % 25 ? 1 : 2))
        REDUCE(least, min, 50, std::min<T>(total, i + 4))
        REDUCE(most, max, 50, std::max<T>(total, i))
        REDUCE(all, &, 255, total & (i | 129))
        REDUCE(any, |, 256, total | i)
        REDUCE(odd, ^, 1, total ^ i)
        template <class... T> double arithmetic(int n) {
          return ((double(sum<T>(n)) + product<T>(n) + least<T>(n) + most<T>(n)) + ...);
        }
        template <class... T> double bitwise(int n) { return ((double(all<T>(n)) + any<T>(n) + odd<T>(n)) + ...); }
        extern "C" double cxx_arithmetic(int n) {
          return arithmetic<int, unsigned, long, unsigned long, float, double>(n);
        }
        extern "C" double cxx_bitwise(int n) { return bitwise<int, long>(n); }
        extern "C" double cxx_math(double x) {
        #pragma acc serial copy(x)
          x = std::hypot(x, 4.0) + std::log(float(x));
          return x;
        }
        """,
    "fortran.f90": """
        function fortran_math(n) bind(c) result(total)
          use iso_c_binding
          integer(c_int), value :: n
          real(c_double) :: total, a(4), m(2, 2), square(2, 2)
          character(4) :: word
          integer :: i
          total = 0
          !$acc parallel loop reduction(+:total) private(a, m, square, word)
          do i = 1, n
            a = [1d0, 2d0, 3d0, real(i, 8)]
            word = merge('ab  ', 'abcd', i > 2)
            total = total + tanh(a(4)) + a(2)**mod(i, 3) + 2**mod(i, 5) + modulo(a(4), 3d0) + maxval(a) + len_trim(word)
            m(:, 1) = a(1:2)
            m(:, 2) = a(3:4)
            square = matmul(m, m)
            total = total + abs(cmplx(3, a(4), 8)) + square(2, 1)
            if (total < 0) stop 1
          end do
        end function
        """,
}
SWITCHES = ["by-value", "constant-loads", "native-atomics"]
COMMAND = "gpuld-fortran -acc -shared -z defs -gpu=cc80 -o libwork.so"


def project(flags="-O2", disable=""):
    command = f"GPULD_DISABLE={disable} {COMMAND} {flags} {' '.join(SOURCES)}"
    return Project(SOURCES, command, "libwork.so")


BUILDS = {
    "tuned": project(),
    "plain": project(disable=",".join(SWITCHES)),
    "debug": project("-O0 -gpu=debug"),
    "fast": project("-O3 -gpu=fastmath,nofma,lineinfo"),
    "hardened": project("-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all"),
}
TUNED, PLAIN, DEBUG, FAST, HARDENED = BUILDS.values()  # a pack holds the projects that have names


def modules(built):
    """The PTX of each device object in a library, by source."""
    data = (built.folder / built.target).read_bytes()
    found = {}
    for start in re.finditer(b"GPULDOBJ", data):
        at, parts = start.start() + 40, []
        for _ in range(2):
            (size,) = struct.unpack_from("<Q", data, at + 8)
            parts.append(data[at + 16 : at + 16 + size].decode())
            at += 16 + (size + 8) // 8 * 8
        found[parts[0]] = parts[1]
    return found


@pytest.mark.parametrize("build", BUILDS)
def test_library_holds_a_complete_and_valid_image(build, tmp_path):
    texts = modules(BUILDS[build])
    assert set(texts) == set(SOURCES)
    (tmp_path / "libwork.so").symlink_to(BUILDS[build].folder / "libwork.so")
    assert "linked for sm_80" in shell("gpuld ldd --link --arch sm_80 ./libwork.so", tmp_path).stdout


@pytest.mark.devices("fake")
def test_runtime_links_what_a_library_carries(device):
    device.python(HARDENED, 'load("libwork.so").c_print(7); expect(len(Driver().launches()), 1)')


TALLY = """
void c_tally(int n, const int *restrict keys, double *restrict bins) {
#pragma acc parallel loop copyin(keys[0:n]) copy(bins[0:8])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    bins[keys[i]] += 1;
  }
}
"""
SIGNS = {
    "by-value": r"param_0\[32\]",  # three slots, and `n`
    "constant-loads": r"ld\.global\.nc",
    "native-atomics": r"atom\S*\.add\.f64",
}


@pytest.mark.parametrize("switch", SIGNS)
def test_switch_turns_off_its_own_optimisation_only(switch, tmp_path):
    (tmp_path / "tally.c").write_text(TALLY)
    text = shell("gpuld-cc -acc -gpu=keep -c tally.c; cat tally.ptx", tmp_path, GPULD_DISABLE=switch).stdout
    assert {name for name, sign in SIGNS.items() if not re.search(sign, text)} == {switch}


TILE = """
#include <omp.h>
void reverse(float *a) {
#pragma omp target teams num_teams(8) thread_limit(512) is_device_ptr(a)
  {
    float tile[512];
#pragma omp parallel
    {
      int own = omp_get_thread_num(), at = 512 * omp_get_team_num() + own;
      tile[own] = a[at];
#pragma omp barrier
      a[at] = tile[omp_get_num_threads() - 1 - own];
    }
  }
}
"""


def test_teams_that_only_fork_become_a_plain_block_with_shared_memory(tmp_path):
    (tmp_path / "tile.c").write_text(TILE)
    text = shell("gpuld-cc -mp=gpu -gpu=keep -c tile.c; cat tile.ptx", tmp_path).stdout
    assert "ld.shared.f32" in text
    assert ".maxntid 512" in text
    assert not re.search(r"\bcall\b|\.local", text)


@pytest.mark.parametrize("name", ["long_column_loop.F90", "long_column_loop_in_c.c"])
def test_a_long_loop_prefetches_all_that_it_safely_can(name, tmp_path):
    source = ROOT / "tests/programs/loops" / name
    command = f"{DRIVERS[source.suffix.lower()]} -acc -gpu=keep -c {source}; cat *.gpuld.cu"
    assert shell(command, tmp_path).stdout.count("PREFETCH(") == 5  # three are an inner loop's
    assert "prefetch.global" in (tmp_path / f"{source.stem}.ptx").read_text()
    assert "PREFETCH(" not in shell(command, tmp_path, GPULD_DISABLE="prefetches").stdout


def test_arithmetic_flags_reach_the_instructions():
    exact, fast = modules(TUNED)["c.c"], modules(FAST)["c.c"]
    assert "div.rn.f32" in exact
    assert "div.approx.ftz.f32" in fast
    assert "fma.rn.f64" in exact
    assert not re.search(r"\t(mul|add)\.f64 ", fast)


OWN_ROOT = library(
    "own.c",
    """
    #pragma acc routine seq
    __attribute__((noinline)) double cbrt(double x) { return 5; }
    double f(double x) {
    #pragma acc serial copy(x)
      x = cbrt(x) + __builtin_exp(x);
      return x;
    }
    """,
    "-acc -O2 -fno-builtin -z defs -Wl,-Bsymbolic",
)


@pytest.mark.devices("checked", "nvidia")
def test_users_definition_replaces_that_of_the_device_library(device):
    assert device.call(OWN_ROOT, "f", 0.0) == 6


@pytest.mark.devices("emulated", "checked", "nvidia")
@pytest.mark.parametrize("build", BUILDS)
def test_values(device, build):
    c_math = sum(
        (i % 4 + 1) * math.sin(i) + i**1.5 + math.erf(i) + 0.5 + i + (complex(math.cos(i), math.sin(i)) / (i + 1j)).real
        for i in range(100)
    )
    fortran_math = sum(
        math.tanh(i)
        + 2 ** (i % 3)
        + 2 ** (i % 5)
        + i % 3
        + max(3, i)
        + (2 if i > 2 else 4)
        + math.hypot(3, i)
        + 2
        + 2 * i
        for i in range(1, 101)
    )
    done = device.python(
        BUILDS[build],
        f"""
        work = load("libwork.so")
        expect(round(work.c_math(100) - {c_math}, 3), 0)
        expect(round(work.fortran_math(100) - {fortran_math}, 8), 0)
        expect(round(work.cxx_math(3.0) - {5 + math.log(3)}, 5), 0)
        expect(work.c_workers(100), 495000)
        expect(work.cxx_arithmetic(100), 6 * (5051 + 48 + 5 + 100))
        expect(work.cxx_bitwise(100), 2 * (129 + 383 + 101))
        expect(work.c_print(7), 1)
        """,
    )
    assert done.stdout == "device 7\n"


def test_a_finaliser_is_called_by_its_own_prototype(tmp_path):
    source = ROOT / "tests/programs/fortran/class_objects_made_on_the_device.f90"
    text = shell(f"gpuld-fortran -acc -O2 -gpu=keep -c '{source}'; cat {source.stem}.ptx", tmp_path).stdout
    assert re.search(r"\.func +\(\.param \.b32 \w+\) \w*final_", text)
    results = re.findall(r"\.callprototype \((.*?)\) ?_ \(\.param \.b64 _, \.param \.b64 _, \.param \.b32 _\)", text)
    assert set(results) == {".param .b32 _"}
