"""Which loops of `kernels` run in parallel. One thread cannot show a race, so this reads the plugin's verdicts.

Each line is a region. One that ends with a reason must get a warning with it; any other must get none, and a launch.
"""

import math
import re

import pytest

from support import Project, library, shell

EACH = "for (int i = 0; i < n; i++)"
INNER = "for (int j = 0; j < m; j++)"
INDEPENDENT = '_Pragma("acc loop independent")'
IN_C = {
    "restrict": (f"{EACH} r[i] = p[i] + q[i];", None),
    "distinct arrays": (f"{EACH} a[i] = b[i + 1];", None),
    "own allocations": (f"{EACH} own[i] = p[i];", None),
    "a local array": (f"{EACH} local[i] = p[i];", None),
    "a parameter aimed at it": (f"{EACH} local[i + 1] = aimed[i];", "`local` may overlap `aimed`"),
    "different types": (f"{EACH} p[i] = where[i];", None),
    "one element in place": (f"{EACH} p[i] *= 2;", None),
    "odd and even": (f"{EACH} a[2 * i] = a[2 * i + 3];", None),
    "halves": (f"{EACH} a[i] = a[i + n];", None),
    "an element outside the range": (f"{EACH} a[i + 1] = a[0];", None),
    "rows by hand": (f"{EACH} {INNER} r[i * m + j] = p[j];", None),
    "a row pointer": (f"{EACH} {{ double *row = r + i * m; {INNER} row[j] += 1; }}", None),
    "a variable-length row": (f"{EACH} {INNER} v[i][j] += j;", None),
    "members": (f"{EACH} points[i].x = points[i + 1].y;", None),
    "a gather": (f"{EACH} a[i] = b[where[i]];", None),
    "counting down": ("for (size_t i = n; i > 0; i--) a[i] = sqrt(b[i]);", None),
    "a while loop that counts": ("k = 0; while (k < n) { a[k] = 0; k++; }", None),
    "a pure function": (f"{EACH} a[i] = twice(b[i]);", None),
    "a sum of calls": (f"{EACH} s += twice(b[i]) + sqrt(a[i]);", None),
    "a last value": (f"{EACH} a[i] = s = b[i];", None),
    "a flag": (f"{EACH} if (a[i] > 0) k = 1;", None),
    "a promise": (f"{INDEPENDENT} {EACH} p[where[i]] = q[i];", None),
    "plain pointers": (f"{EACH} p[i] = q[i];", "`p` may overlap `q`"),
    "a derived pointer": (f"double *next = r + 1; {EACH} r[i] = next[i];", "`r` may overlap `next`"),
    "rows of pointers": (f"{EACH} rows[i][0] += 1;", "dependence of `rows`"),
    "the element before": (f"{EACH} a[i + 1] = a[i];", "dependence of `a`"),
    "the element after": (f"{EACH} a[i] = a[i + 1];", "dependence of `a`"),
    "a scatter": (f"{EACH} a[where[i]] = i;", "dependence of `a`"),
    "rows that overlap": (f"{EACH} {INNER} r[i * k + j] = i;", "dependence of `r`"),
    "a stride that may be 0": (f"{EACH} a[i * m] = i;", "dependence of `a`"),
    "a subscript that wraps": (f"{EACH} a[(unsigned char)i] = i;", "dependence of `a`"),
    "a union": (f"{EACH} either.wide[i] = either.narrow[i];", "may overlap"),
    "a running total": (f"{EACH} a[i] = s += b[i];", "dependence of `s`"),
    "two operators": (f"{EACH} s = s * 2 + a[i];", "dependence of `s`"),
    "a sum that truncates": (f"{EACH} k += a[i];", "dependence of `k`"),
    "a maximum and its place": (f"{EACH} if (a[i] > s) s = a[i], k = i;", "serially"),
    "a last match": (f"{EACH} if (a[i] > 0) k = i;", "the last value of `k`"),
    "a break": (f"{EACH} {{ if (a[i] < 0) break; a[i] = 0; }}", "a second way out"),
    "a moving limit": (f"{EACH} if (a[i] < 0) n--;", "change its limit"),
    "a moving index": (f"{EACH} if (a[i] < 0) i++;", "change its index"),
    "an unknown function": (f"{EACH} a[i] = elsewhere(i);", "calls `elsewhere`"),
    "a false promise": (f"{INDEPENDENT} {EACH} a[i + 1] = a[i];", "dependence of `a`"),
    "a total in memory": (f"{INDEPENDENT} {EACH} *p += a[i];", "dependence of `p`"),
}
C_START = """#include <math.h>
    #include <stdlib.h>
    double a[999], b[999], s;
    int k;
    struct { double x, y; } points[99];
    union { double wide[99]; float narrow[198]; } either;
    static double twice(double x) { return 2 * x; }
    #pragma acc routine seq
    double elsewhere(int);
    void f(int n, int m, double *restrict r, double *p, double *q, int *where, double **rows, double v[n][m],
           double *aimed) {
    double *own = malloc(8 * n), local[999];
    if (!aimed) aimed = local;
    """

DO, DO_J = "do i = 1, n;", "do j = 1, m;"
IN_FORTRAN = {
    "allocatables": ("a = b + s * a", None),
    "assumed shape": ("x(:, 2:) = 2 * grid(:, :n)", None),
    "two columns": ("x(:, 1) = x(:, 2)", None),
    "a shift through a temporary": ("a(2:n - 1) = a(:n - 2) + a(3:n)", None),
    "pointers through a temporary": ("p = q", None),
    "members": ("d%u = d%v", None),
    "where": ("where (a > 0) b = 1 / a", None),
    "where with a mask": ("where (x > 0); x = 0; grid = 1; elsewhere; x = 1; end where", None),
    "sum": ("s = sum(grid)", None),
    "any and all": ("if (any(grid > 0) .or. all(a > 0)) s = 1", None),
    "dot product": ("s = dot_product(a, b)", None),
    "maxval": ("s = maxval(abs(a))", None),
    "minval of a matrix": ("s = minval(x)", None),
    "a stencil": (f"{DO_J} {DO} x(i, j) = grid(i - 1, j) + grid(i, j + 1); end do; end do", None),
    "constant shape": (f"{DO_J} {DO} fixed(i, j) = fixed(i, j) + 1; end do; end do", None),
    "a product": (f"{DO_J} {DO} t = 0; do k = 1, n; t = t + grid(i, k); end do; x(i, j) = t; end do; end do", None),
    "sizes as limits": ("do j = 1, size(x, 2); do i = 1, size(x) / size(grid); x(i, j) = 0; end do; end do", None),
    "red and black": ("do i = 2, n, 2; a(i) = a(i - 1) + a(i + 1); end do", None),
    "do concurrent": ("do concurrent (i = 1:n); p(i) = q(i); end do", None),
    "forall": ("forall (i = 1:n, j = 1:m) x(i, j) = i", None),
    "arrays in an array": (f"{DO_J} {DO} many(j)%u(i) = many(j)%v(i); end do; end do", None),
    "a shift": ("a(2:n) = a(1:n - 1)", "dependence of `a`"),
    "the column before": (f"{DO_J} {DO} x(i, j) = x(i, j - 1); end do; end do", "dependence of `x`"),
    "one column": (f"{DO_J} {DO} a(i + j) = j; end do; end do", "dependence of `a`"),
    "a constant shape's diagonals": (f"{DO_J} {DO} fixed(i + j, 1) = j; end do; end do", "dependence of `fixed`"),
    "pointers": (f"{DO} p(i) = q(i); end do", "`p` may overlap `q`"),
    "equivalence": (f"{DO} left(i) = right(i); end do", "`left` may overlap `right`"),
    "an associate name": (f"{DO} a(i) = other(i + 1); end do", "`a` may overlap `other`"),
    "an exit": (f"{DO} if (a(i) > 0) exit; end do", "a second way out"),
}
FORTRAN_START = """subroutine f(n, m, a, b, x, grid, p, q, s)
    type pair; real(8), allocatable :: u(:), v(:); end type
    type(pair) :: d, many(9)
    real(8), allocatable :: a(:), b(:), grid(:, :)
    real(8), pointer :: p(:), q(:)
    real(8) :: x(:, :), fixed(90, 90), left(99), right(99), s, t
    equivalence (left(2), right(1))
    associate (other => a)
    """


def project(name, start, region, cases, end):
    source = start + "".join(region.replace("BODY", code) for code, _ in cases.values()) + end
    driver = "gpuld-cc" if name.endswith(".c") else "gpuld-fortran"
    return Project({name: source}, f"{driver} -acc -Minfo=accel -fno-diagnostics-show-caret -c {name} 2> report")


PROJECTS = {
    "loops.c": (project("loops.c", C_START, "#pragma acc kernels\n{ BODY }\n", IN_C, "}\n"), IN_C),
    "loops.f90": (
        project(
            "loops.f90", FORTRAN_START, "!$acc kernels\nBODY\n!$acc end kernels\n", IN_FORTRAN, "end associate\nend\n"
        ),
        IN_FORTRAN,
    ),
}


@pytest.mark.parametrize(("name", "case"), [(name, case) for name, (_, cases) in PROJECTS.items() for case in cases])
def test_verdict(name, case):
    built, cases = PROJECTS[name]
    code, reason = cases[case]
    lines = [line.strip() for line in built.files[name].splitlines()]
    line = 1 + lines.index(f"{{ {code} }}" if name.endswith(".c") else code)
    report = (built.folder / "report").read_text()
    warnings = re.findall(rf"^{name}:{line}:.*runs serially.*", report, re.MULTILINE)
    if reason:
        assert any(reason in warning for warning in warnings), warnings
    else:
        assert not warnings
        assert re.search(rf"^ +{line}, \S+ ?acc loop gang", report, re.MULTILINE)


NEST = library(
    "nest.f90",
    """
    function smooth(rounds) bind(c)
      integer, value :: rounds
      integer :: round
      real(8) :: smooth, a(100, 100), b(100, 100)
      a = 1
      !$acc data copyin(a) copyout(b)
      do round = 1, rounds
        call step(100, 0.5d0, a, b)
      end do
      !$acc end data
      smooth = b(5, 5)
    contains
      subroutine step(n, weight, old, new)
        real(8) :: weight, old(:, :), new(n, n)
        !$acc kernels
        do j = 2, n - 1
          do i = 2, n - 1
            new(i, j) = weight * (old(i - 1, j) + old(i, j + 1))
          end do
        end do
        !$acc end kernels
      end subroutine
    end function
    """,
)


def test_a_nest_costs_one_launch_with_a_thread_for_each_point(fake):
    script = "import ctypes; load('libnest.so').smooth(ctypes.c_int(3))"
    lines = fake.python(NEST, script, NV_ACC_NOTIFY=31).stderr.splitlines()
    inside = [line for line in lines if "function=step" in line and not re.match("Enter|Leave|wait", line)]
    assert [line.split()[0] for line in inside] == ["launch"] * 3, lines
    sizes = re.search(r"grid=(\S+) block=(\S+)", inside[0]).groups()
    assert 98 * 98 <= math.prod(map(int, "x".join(sizes).split("x"))) < 1.5 * 98 * 98


REFERENCES = {
    "kernels": "kernels loop",
    "kernels_with_a_copy": "kernels loop copy(sum)",
    "parallel": "parallel loop",
    "inner_loop": "parallel copy(sum)\n#pragma acc loop reduction(+:sum)",
}
INTO_A_REFERENCE = library(
    "sum.cpp",
    "".join(
        f"""
        static void add_{name}(int n, float &sum) {{
        #pragma acc {directives}
          for (int i = 0; i < n; i++) sum += i % 2;
        }}
        extern "C" double {name}(int n) {{ float sum = 1; add_{name}(n, sum); return sum; }}
        """
        for name, directives in REFERENCES.items()
    ),
)


@pytest.mark.devices("checked", "nvidia")
@pytest.mark.parametrize("name", REFERENCES)
def test_gangs_combine_their_sums_into_a_reference(device, name):
    done = device.python(INTO_A_REFERENCE, f"expect(load('libsum.so').{name}(20000), 10001)", NV_ACC_NOTIFY=1)
    assert int(re.search(r"num_gangs=(\d+)", done.stderr)[1]) > 1


def test_cpp_reduces_through_small_functions(tmp_path):
    (tmp_path / "norms.cpp").write_text("""
        #include <algorithm>
        #include <cmath>
        struct View { float *p; float operator[](int i) const { return p[i]; } };
        float norms(const float *x, View view, int n) {
          float sum = 0, most = 0, viewed = 0;
          bool positive = true;
          #pragma acc kernels
          {
            for (int i = 0; i < n; ++i) {
              sum += std::sqrt(x[i]);
              most = std::max(most, std::abs(x[i]));
              positive &= x[i] > 0;
            }
            #pragma acc loop independent
            for (int i = 0; i < n; ++i) viewed += view[i];
          }
          return sum + most + viewed + positive;
        }
        """)
    report = shell("gpuld-c++ -acc -Minfo=accel -c norms.cpp", tmp_path).stderr
    assert set(re.findall(r"implicit reduction\((.*)\)", report)) == {"+:sum", "max:most", "&:positive", "+:viewed"}


@pytest.mark.parametrize(("flag", "serial"), [("", 2), ("-Msafeptr=arg", 1), ("-Msafeptr", 0)])
def test_safeptr_keeps_pointers_apart(tmp_path, flag, serial):
    (tmp_path / "a.c").write_text(
        "double *g, *h;\nvoid f(int n, double *p, double *q) {\n#pragma acc kernels present(g, h, p, q)\n"
        f"{{ {EACH} p[i] = q[i];\n{EACH} g[i] = h[i]; }} }}\n"
    )
    assert shell(f"gpuld-cc -acc {flag} -c a.c 2>&1", tmp_path).stdout.count("runs serially") == serial


@pytest.mark.parametrize(("length", "levels"), [(4, "gang, vector"), (64, "gang")])
def test_only_a_long_simd_loop_takes_the_lanes_of_its_caller(tmp_path, length, levels):
    (tmp_path / "a.c").write_text(f"""
        static void row(double *out) {{
          #pragma omp simd
          for (int l = 0; l < {length}; l++) out[l] *= 2;
        }}
        void all(int n, double *a) {{
          #pragma omp target teams distribute parallel for
          for (int i = 0; i < n; i++) row(a + {length} * i);
        }}
        """)
    assert f"loop {levels} /*" in shell("gpuld-cc -mp=gpu -Minfo -c a.c", tmp_path).stderr


def test_restrict_before_the_star_qualifies_the_pointer(tmp_path):
    (tmp_path / "a.c").write_text(
        "void f(int n, const unsigned restrict char *in, restrict int *out) {\n"
        f"#pragma acc kernels present(in, out)\n{EACH} out[i] = in[i] + 1; }}\n"
    )
    assert "3, Loop is parallelizable" in shell("gpuld-cc -acc -Minfo -c a.c", tmp_path).stderr
