"""What a region can call: routines of its own library, the C and Fortran libraries, and C++."""

import pytest

from support import Project, checks, each_check, library

IN_C = checks(
    "calls.c",
    """
    #include <complex.h>
    #include <math.h>
    #include <string.h>
    #include "far.h"

    #pragma acc routine seq
    __attribute__((noinline)) static int which(int n) { return n + 100; }

    __attribute__((noinline)) static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    CHECK(a_routine_in_another_file_takes_every_scalar_type) {
      double out[50];
      #pragma acc parallel loop copyout(out)
      for (int i = 0; i < 50; i++) out[i] = mix(-1, i, 1L << 40, 0.5f, 0.25);
      EXPECT_EACH(out, 50, i + 0x1p40 - 0.25);
    }

    CHECK(static_routines_of_one_name_stay_apart) {
      int out[2], zero = 0;
      #pragma acc serial copyout(out)
      out[0] = which(zero), out[1] = far_which(zero);
      EXPECT_EACH(out, 2, 100 * (i + 1));
    }

    CHECK(a_function_of_the_same_file_needs_no_directive_and_may_recurse) {
      int out[8];
      #pragma acc parallel loop copyout(out)
      for (int i = 0; i < 8; i++) out[i] = fibonacci(i);
      int wanted[8] = {0, 1, 1, 2, 3, 5, 8, 13};
      EXPECT_EACH(out, 8, wanted[i]);
    }

    CHECK(structures_pass_by_value) {
      struct pair out[10];
      #pragma acc parallel loop copyout(out)
      for (int i = 0; i < 10; i++) out[i] = swapped((struct pair){i, 0.5});
      for (int i = 0; i < 10; i++) EXPECT(out[i].first - out[i].second, 0.5 - i);
    }

    CHECK(routines_share_out_gangs_workers_and_vectors) {
      static double grid[2][64 * 70];
      #pragma acc parallel copy(grid)
      count_gang(grid[0], 64, 70);
      #pragma acc parallel loop gang copy(grid)
      for (int row = 0; row < 64; row++) count_vector(grid[1] + 70 * row, 70);
      EXPECT_EACH(grid[0], 64 * 70, i % 70);
      EXPECT_EACH(grid[1], 64 * 70, i % 70);
    }

    #define FUNCTIONS(F) F(sin(x)) F(cos(x)) F(tan(x)) F(atan2(x, 2)) F(exp(x)) F(log(x)) F(pow(x, 1.7)) F(sqrt(x)) \\
      F(cbrt(x)) F(erf(x)) F(tanh(x)) F(hypot(x, 3)) F(fmod(x, 0.3)) F(floor(x)) F(round(x)) F(fmax(x, 1)) F(tgamma(x))

    CHECK(libm_needs_no_flag) {
      volatile double start = 1.25;
      double x = start, out[20];
      int n = 0;
      #define ON_DEVICE(call) out[k++] = call;
      #define ON_HOST(call) EXPECT_NEAR(out[n++], call, 1e-13);
      #pragma acc serial copyout(out)
      {
        int k = 0;
        FUNCTIONS(ON_DEVICE)
      }
      FUNCTIONS(ON_HOST)
    }

    CHECK(float_and_complex_functions_need_no_flag) {
      float single[20];
      double complex z[20];
      #pragma acc parallel loop copyout(single, z)
      for (int i = 0; i < 20; i++) single[i] = expf(0.1f * i) * sinf(i), z[i] = cexp(I * i) / (2 + I * i);
      for (int i = 0; i < 20; i++) {
        EXPECT_NEAR(single[i], expf(0.1f * i) * sinf(i), 1e-5);
        EXPECT_NEAR(cabs(z[i] - cexp(I * i) / (2 + I * i)), 0, 1e-13);
      }
    }

    CHECK(string_functions_and_malloc_work) {
      int out[20];
      #pragma acc parallel loop gang copyout(out)
      for (int i = 0; i < 20; i++) {
        char *volatile text = malloc(32);
        memset(text, 'x', i);
        text[i] = 0;
        out[i] = strlen(text);
        free(text);
      }
      EXPECT_EACH(out, 20, i);
    }
    """,
    before={
        "far.h": """
            struct pair { double first, second; };
            #pragma acc routine seq
            double mix(signed char c, int i, long l, float f, double d);
            #pragma acc routine seq
            int far_which(int n);
            #pragma acc routine seq
            struct pair swapped(struct pair pair);
            #pragma acc routine vector
            void count_vector(double *row, int width);
            #pragma acc routine gang
            void count_gang(double *grid, int height, int width);
        """,
        "far.c": """
            #include "far.h"
            #pragma acc routine seq
            __attribute__((noinline)) static int which(int n) { return n + 200; }
            int far_which(int n) { return which(n); }
            double mix(signed char c, int i, long l, float f, double d) { return (double)(c + i + l) + f + d; }
            struct pair swapped(struct pair pair) { return (struct pair){pair.second, pair.first}; }
            void count_vector(double *row, int width) {
              #pragma acc loop vector
              for (int i = 0; i < width; i++) row[i] += i;
            }
            void count_gang(double *grid, int height, int width) {
              #pragma acc loop gang worker
              for (int row = 0; row < height; row++) count_vector(grid + row * width, width);
            }
        """,
    },
)

IN_FORTRAN = checks(
    "calls.f90",
    """
    subroutine check_a_module_routine_in_another_file_takes_arrays() bind(c)
      use checks
      use far
      real(8) :: a(3, 20), out(20)
      integer :: i
      a = reshape([(i, i = 1, 60)], shape(a))
      !$acc parallel loop copyin(a) copyout(out)
      do i = 1, 20
        out(i) = weighted(a(:, i), 2d0) + last(a(:, i))
      end do
      call expect(out, 2 * sum(a, 1) + a(3, :))
    end subroutine

    subroutine check_elemental_intrinsics_need_no_flag() bind(c)
      use checks
      real(8) :: x(10), out(10)
      integer :: i
      x = [(0.3d0 * i, i = 1, 10)]
      !$acc parallel loop copyin(x) copyout(out)
      do i = 1, 10
        out(i) = sin(x(i)) + exp(x(i)) + log10(x(i)) + x(i)**i + x(i)**1.5d0 + modulo(x(i), 0.7d0) + nint(x(i)) &
                 + erf(x(i)) + abs(cmplx(x(i), 1, 8)) + (i + 1)**mod(i, 4)
      end do
      do i = 1, 10
        out(i) = out(i) - (sin(x(i)) + exp(x(i)) + log10(x(i)) + x(i)**i + x(i)**1.5d0 + modulo(x(i), 0.7d0) &
                           + nint(x(i)) + erf(x(i)) + abs(cmplx(x(i), 1, 8)) + (i + 1)**mod(i, 4))
      end do
      call expect(abs(out) < 1d-9, .true.)
    end subroutine

    subroutine check_array_intrinsics_need_no_flag() bind(c)
      use checks
      real(8) :: a(3, 3), b(3, 3), out(4)
      integer :: i
      a = reshape([(mod(7 * i, 10), i = 1, 9)], shape(a))
      !$acc serial copyin(a) copyout(b, out)
      b = matmul(a, transpose(a))
      out(1) = sum(a)
      out(2) = dot_product(a(:, 1), a(:, 2))
      out(3) = maxval(a) + count(a > 4)
      out(4) = maxloc(a(:, 3), 1)
      !$acc end serial
      call expect(b, matmul(a, transpose(a)))
      call expect(out, [45, 78, 14, 1])
    end subroutine
    """,
    before={
        "far.f90": """
            module far
            contains
              real(8) function weighted(v, weight)
                !$acc routine seq
                real(8), intent(in) :: v(3)
                real(8), value :: weight
                weighted = weight * sum(v)
              end function

              real(8) function last(v)
                !$acc routine seq
                real(8), intent(in) :: v(:)
                last = v(size(v))
              end function
            end module
        """
    },
)

IN_CPP = checks(
    "calls.cpp",
    """
    #include <algorithm>
    #include <cmath>
    #include <vector>
    #include "shared.h"

    template <class Body> void for_each(int n, Body body) {
      #pragma acc parallel loop firstprivate(body)
      for (int i = 0; i < n; i++) body(i);
    }

    struct Point {
      double x;
      __attribute__((noinline)) explicit Point(double at) : x(at) {}
      __attribute__((noinline)) Point operator+(const Point &other) const { return Point(x + other.x); }
    };

    class Field {
      double *values;
      int size;

    public:
      explicit Field(int n) : values(new double[n]()), size(n) {
        #pragma acc enter data copyin(this[0:1])
        #pragma acc enter data copyin(values[0:size])
      }
      ~Field() {
        #pragma acc exit data delete(values[0:size])
        #pragma acc exit data delete(this[0:1])
        delete[] values;
      }
      __attribute__((noinline)) double &at(int i) { return values[i]; }
      void ramp(double step) {
        #pragma acc parallel loop present(this[0:1])
        for (int i = 0; i < size; i++) at(i) += step * i;
      }
      const double *read() {
        #pragma acc update self(values[0:size])
        return values;
      }
    };

    CHECK(each_instance_of_a_template_has_its_own_kernel) {
      EXPECT(total(10, 3), 30);
      EXPECT(total(10, 0.25), 2.5);
    }

    CHECK(an_instance_that_two_files_share_links_once) {
      EXPECT(total(4, 5) + far_total(6), 20 + 6);
    }

    CHECK(a_lambda_carries_its_captures) {
      double out[40], *on_device = out, scale = 1.5;
      #pragma acc data copyout(out)
      {
        #pragma acc host_data use_device(on_device)
        {
          double *target = on_device;
          for_each(40, [target, scale](int i) { target[i] = scale * i; });
        }
      }
      EXPECT_EACH(out, 40, 1.5 * i);
    }

    CHECK(a_member_function_reaches_its_members) {
      Field field(30);
      field.ramp(2), field.ramp(0.5);
      const double *values = field.read();
      EXPECT_EACH(values, 30, 2.5 * i);
    }

    CHECK(constructors_and_operators_need_no_directive) {
      double out[12];
      #pragma acc parallel loop copyout(out)
      for (int i = 0; i < 12; i++) out[i] = (Point(i) + Point(0.5)).x;
      EXPECT_EACH(out, 12, i + 0.5);
    }

    CHECK(inline_functions_of_the_standard_library_need_no_directive) {
      std::vector<double> vector(25);
      double *out = vector.data();
      #pragma acc parallel loop copyout(out[0:25])
      for (int i = 0; i < 25; i++) out[i] = std::max(std::sqrt(double(i * i)), 10.0);
      EXPECT_EACH(vector, 25, i < 10 ? 10 : i);
    }
    """,
    before={
        "shared.h": """
            #pragma acc routine seq
            __attribute__((noinline)) inline int one(int i) { return i >= 0; }
            template <class T> __attribute__((noinline)) T total(int n, T each) {
              T sum = 0;
              #pragma acc parallel loop reduction(+:sum)
              for (int i = 0; i < n; i++) sum += each * one(i);
              return sum;
            }
            int far_total(int n);
        """,
        "far.cpp": """
            #include "shared.h"
            int far_total(int n) { return total(n, 1); }
        """,
    },
)

UNOPTIMISED_CPP = Project(IN_CPP.files, IN_CPP.commands.replace("-O2", "-O0"), IN_CPP.target)

PRINTING = library(
    "printing.c",
    r"""
    #include <stdio.h>
    void greet(int n) {
      #pragma acc serial
      {
        printf("%d %.2f %s\n", n, n / 4.0, "words");
        printf("plain\n");
      }
    }
    """,
)
PROGRAM = Project(
    {
        "main.c": """
            #include <stdio.h>
            #pragma acc routine seq
            int square(int i);
            int main(void) {
              int sum = 0;
              #pragma acc parallel loop reduction(+:sum)
              for (int i = 0; i < 10; i++) sum += square(i);
              printf("%d", sum);
            }
        """,
        "square.c": "#pragma acc routine seq\nint square(int i) { return i * i; }\n",
    },
    "gpuld-cc -acc -c main.c square.c && ar rc libsquare.a square.o && gpuld-cc main.o libsquare.a -o program",
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)


@each_check(IN_CPP)
@pytest.mark.parametrize("project", [IN_CPP, UNOPTIMISED_CPP], ids=["O2", "O0"])
def test_cpp(device, check, project):
    device.check(project, check)


BETWEEN = library(
    "between.c",
    """
    #pragma acc routine vector
    __attribute__((noipa)) static int spread(int n) {
      int sum = 0;
    #pragma acc loop vector reduction(+:sum)
      for (int i = 0; i < n; i++)
        sum += i;
      return sum;
    }
    __attribute__((noipa)) static int between(int n) { return spread(n); }
    double run(void) {
      int total = 0;
    #pragma acc parallel loop reduction(+:total)
      for (int i = 0; i < 50; i++)
        total += between(100);
      return total;
    }
    """,
)


def test_a_function_with_no_directive_runs_a_vector_routine_on_its_own_thread(device):
    assert device.call(BETWEEN, "run") == 50 * 4950


UNDECLARED = Project(
    {
        "fill.f90": """
            subroutine fill(a)
              !$acc routine vector
              integer :: a(50)
              !$acc loop vector
              do i = 1, 50
                a(i) = a(i) + i
              end do
            end subroutine
            """,
        "main.f90": """
            !$acc routine(fill) vector
            integer :: a(50, 4) = 0
            !$acc parallel loop
            do j = 1, 4
              call fill(a(1, j))
            end do
            print '(i0)', sum(a)
            end
            """,
    },
    "gpuld-fortran -acc fill.f90 main.f90 -o program",
)


def test_routine_gives_a_level_to_a_procedure_that_nothing_declares(device):
    assert device.run(UNDECLARED, "./program").stdout == "5100\n"


def test_printf_prints_once(device):
    assert device.python(PRINTING, "load('libprinting.so').greet(3)").stdout == "3 0.75 words\nplain\n"


def test_printf_links_for_a_gpu(fake):
    fake.python(PRINTING, "load('libprinting.so').greet(3), expect(len(Driver().launches()), 1)")


def test_an_unoptimised_program_calls_a_routine_from_an_archive(device):
    assert device.run(PROGRAM, "./program").stdout == "285"
