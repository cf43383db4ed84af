"""What the GCC plugin mends or rewrites, checked by value, with and without each optimisation."""

import pytest

from support import Project, checks, each_check, shell

IN_C = """
    #include <complex.h>
    #include <stdbool.h>

    int total, steps[4];
    double *global;
    #pragma acc declare create(total, steps, global)

    #pragma acc routine seq
    __attribute__((noinline)) static double from_global(int i) { return global[i]; }

    #pragma acc routine vector
    static float any_in_row(const int *row) {
      float any = 0;
      #pragma acc loop vector reduction(||:any)
      for (int i = 0; i < 40; i++) any = any || row[i];
      return any;
    }

    CHECK(firstprivate_items_of_every_size_arrive) {
      char c = -3;
      short s = 300;
      float f = 0.5f;
      double complex z = 2 + 3 * I;
      struct { char tag; double v[3]; } small = {7, {1, 2, 3}};
      int large[2000] = {[1999] = 9};
      double seen[7];
      #pragma acc serial firstprivate(small, large) copyout(seen)
      {
        seen[0] = c, seen[1] = s, seen[2] = f, seen[3] = cimag(z);
        seen[4] = small.tag, seen[5] = small.v[2], seen[6] = large[1999];
        c = 0, small.tag = 0;
      }
      double wanted[7] = {-3, 300, 0.5, 3, 7, 3, 9};
      EXPECT_EACH(seen, 7, wanted[i]);
      EXPECT(c + small.tag, 4);
    }

    CHECK(gangs_add_to_the_first_value) {
      long sum = 1000;
      unsigned bits = 1u << 31;
      float least = 5;
      double product = 3;
      float complex z = 1 + I;
      short narrow = 7;
      #pragma acc parallel loop reduction(+:sum, z, narrow) reduction(|:bits) reduction(min:least) reduction(*:product)
      for (int i = 0; i < 200; i++) {
        sum -= i, z += 2 * I + 1, narrow++, bits |= 1u << i % 4, product *= i % 50 ? 1 : 2;
        least = least < 100 - i ? least : 100 - i;
      }
      EXPECT(sum, 1000 - 19900);
      EXPECT(crealf(z) + 1000 * cimagf(z), 401201);
      EXPECT(narrow, 207);
      EXPECT(bits, (1u << 31) + 15);
      EXPECT(least, -99);
      EXPECT(product, 48);
    }

    CHECK(a_loop_reduces_into_a_mapped_variable) {
      int sum = 5;
      #pragma acc parallel copy(sum)
      {
        #pragma acc loop reduction(+:sum)
        for (int i = 0; i < 100; i++) sum += i;
        #pragma acc loop gang reduction(+:sum)
        for (int i = 0; i < 10; i++) {
          #pragma acc loop vector reduction(+:sum)
          for (int j = 0; j < 50; j++) sum++;
        }
      }
      EXPECT(sum, 5455);
    }

    CHECK(logical_reductions_work_on_any_number) {
      int all = 2, not_all = 2;
      bool some = false, none = false;
      double any = 0, every = 1;
      #pragma acc parallel loop reduction(&&:all, not_all, every) reduction(||:some, none, any)
      for (int i = 0; i < 300; i++) {
        all = all && i + 1, not_all = not_all && i != 217, every = every && i + 1;
        some = some || i == 299, none = none || i < 0, any = any || i % 2;
      }
      EXPECT(all != 0, 1);
      EXPECT(not_all, 0);
      EXPECT(some, 1);
      EXPECT(none, 0);
      EXPECT(any, 1);
      EXPECT(every, 1);
    }

    CHECK(a_routine_may_hold_a_logical_reduction) {
      int rows[2][40] = {[1] = {[3] = 5, [39] = 6}};
      float any[2];
      #pragma acc parallel loop gang copyin(rows) copyout(any)
      for (int row = 0; row < 2; row++) any[row] = any_in_row(rows[row]);
      EXPECT_EACH(any, 2, i);
    }

    CHECK(declared_variables_are_updated_and_reduced_into) {
      total = 10;
      for (int i = 0; i < 4; i++) steps[i] = i + 1;
      #pragma acc update device(total, steps) if_present
      total = steps[0] = -1;
      #pragma acc parallel loop reduction(+:total)
      for (int i = 0; i < 400; i++) total += steps[i % 4];
      EXPECT(total, -1);
      #pragma acc update self(total)
      EXPECT(total, 1010);
    }

    CHECK(a_data_region_attaches_a_declared_pointer) {
      double a[4] = {1, 2, 3, 4}, seen = 0;
      global = a;
      #pragma acc data copyin(global[1:3])
      {
        a[2] = -1;
        #pragma acc serial copyout(seen)
        seen = from_global(2);
      }
      EXPECT(seen, 3);
    }

    CHECK(a_member_is_mapped_through_a_pointer) {
      struct { double before[5], v[3]; } whole = {.v = {1, 2, 3}}, *s = &whole;
      #pragma acc parallel loop copy(s->v)
      for (int i = 0; i < 3; i++) s->v[i] *= 2;
      EXPECT_EACH(whole.v, 3, 2 * i + 2);
    }
"""

IN_CPP = """
    struct Grid { long n; double *v; };

    template <class T> static T weighted_sum(const Grid &grid, const T &weight) {
      T sum = 0;
      long n = grid.n;
      #pragma acc parallel loop copyin(grid.v[0:n]) reduction(+:sum)
      for (long i = 0; i < n; i++) sum += weight * grid.v[i];
      return sum;
    }

    CHECK(a_member_is_mapped_through_a_reference) {
      double v[3] = {1, 2, 3};
      EXPECT(weighted_sum(Grid{3, v}, 0.5), 3);
      EXPECT(weighted_sum(Grid{2, v}, 10), 30);
    }

    CHECK(a_lambda_passes_its_captures) {
      double a[4], *p = a, step = 3;
      auto fill = [&, p](int n) {
        #pragma acc parallel loop copyout(p[0:n])
        for (int i = 0; i < n; i++) p[i] = step * i;
      };
      fill(4);
      EXPECT_EACH(a, 4, 3 * i);
    }
"""

IN_FORTRAN = """
    module rules
      use checks
      implicit none
      type box
        integer :: n
        real(8), allocatable :: v(:)
      end type
      real(8) :: table(4)
      !$acc declare create(table)
    contains
      subroutine combine(n, explicit, assumed, dynamic, pointed, weight, total)
        integer :: n, i
        real(8) :: explicit(n), assumed(:), weight, total
        real(8), allocatable :: dynamic(:)
        real(8), pointer :: pointed(:)
        !$acc parallel loop reduction(+:total)
        do i = 1, n
          explicit(i) = weight * assumed(i) + dynamic(lbound(dynamic, 1) + i - 1) + pointed(i)
          total = total + explicit(i)
        end do
      end subroutine

      subroutine check_dummies_of_every_shape_arrive() bind(c)
        real(8) :: a(3), total
        real(8), allocatable :: dynamic(:)
        real(8), pointer :: pointed(:)
        allocate (dynamic(-4:-2), source=[10d0, 20d0, 30d0])
        allocate (pointed(3), source=[100d0, 200d0, 300d0])
        total = 1000
        call combine(3, a, [1d0, 2d0, 3d0], dynamic, pointed, 2d0, total)
        call expect(a, [112, 224, 336])
        call expect(total, 1672)
      end subroutine

      subroutine double_last(a)
        !$acc routine seq
        real(8), allocatable :: a(:)
        a(size(a)) = 2 * a(size(a))
      end subroutine

      subroutine pass_on(a)
        real(8), allocatable :: a(:)
        !$acc serial
        call double_last(a)
        !$acc end serial
      end subroutine

      subroutine check_a_descriptor_may_be_passed_to_a_routine() bind(c)
        real(8), allocatable :: a(:)
        a = [1, 2, 3]
        call pass_on(a)
        call expect(a, [1, 2, 6])
      end subroutine

      integer function sum_present(scalar, array, dynamic) result(total)
        integer, optional :: scalar, array(:)
        integer, optional, allocatable :: dynamic(:)
        integer :: seen
        !$acc serial copyout(seen)
        seen = 0
        if (present(array)) seen = seen + array(1)
        if (present(dynamic)) seen = seen + dynamic(1)
        if (present(scalar)) seen = seen + scalar + 1000
        !$acc end serial
        total = seen
      end function

      subroutine check_an_absent_argument_is_absent_in_the_region() bind(c)
        integer, allocatable :: a(:)
        a = [100]
        call expect(sum_present(), 0)
        call expect(sum_present(1, [10], a), 1111)
      end subroutine

      subroutine double_member(d)
        type(box) :: d
        integer :: i
        !$acc parallel loop copy(d%v)
        do i = 1, 3
          d%v(i) = 2 * d%v(i)
        end do
      end subroutine

      subroutine check_a_member_of_a_dummy_is_mapped() bind(c)
        type(box) :: d
        d%v = [1, 2, 3]
        call double_member(d)
        call expect(d%v, [2, 4, 6])
      end subroutine

      subroutine increment(x)
        real(8), allocatable :: x
        !$acc serial
        x = x + 1
        !$acc end serial
      end subroutine

      subroutine check_a_scalar_allocatable_is_mapped_like_an_array() bind(c)
        real(8), allocatable :: x
        x = 5
        !$acc data copy(x)
        call increment(x)
        call expect(x, 5)
        !$acc end data
        call expect(x, 6)
        !$acc serial
        x = x + 1
        !$acc end serial
        call expect(x, 7)
      end subroutine

      subroutine check_a_section_that_starts_a_declared_array_is_updated() bind(c)
        table = [1, 2, 3, 4]
        !$acc update device(table)
        table = 0
        !$acc update self(table(1:2))
        call expect(table, [1, 2, 0, 0])
        !$acc update self(table(:))
        call expect(table, [1, 2, 3, 4])
      end subroutine

      subroutine fill_device_memory(a)
        real(8) :: a(4)
        !$acc serial deviceptr(a)
        a = 9
        !$acc end serial
      end subroutine

      subroutine check_host_data_takes_allocatable_and_declared_arrays() bind(c)
        real(8), allocatable :: a(:)
        allocate (a(4), source=1d0)
        table = 1
        !$acc data copy(a)
        !$acc host_data use_device(a, table)
        call fill_device_memory(a)
        call fill_device_memory(table)
        !$acc end host_data
        call expect([a, table], 1)
        !$acc end data
        !$acc update self(table)
        call expect([a, table], 9)
      end subroutine
    end module
"""

TUNED_C = checks("mended.c", IN_C)
DEBUG_C = checks("mended.c", IN_C, "-acc -O0 -g")
UNTUNED_C = Project(
    TUNED_C.files, f"GPULD_DISABLE=by-value,native-atomics,trip-counts {TUNED_C.commands}", TUNED_C.target
)
TUNED_CPP = checks("mended.cpp", IN_CPP)
DEBUG_CPP = checks("mended.cpp", IN_CPP, "-acc -O0 -g")
TUNED_FORTRAN = checks("mended.f90", IN_FORTRAN)
DEBUG_FORTRAN = checks("mended.f90", IN_FORTRAN, "-acc -O0 -g")


@each_check(TUNED_C)
@pytest.mark.parametrize("project", [TUNED_C, DEBUG_C, UNTUNED_C], ids=["tuned", "debug", "untuned"])
def test_c(device, check, project):
    device.check(project, check)


@each_check(TUNED_CPP)
@pytest.mark.parametrize("project", [TUNED_CPP, DEBUG_CPP], ids=["tuned", "debug"])
def test_cpp(device, check, project):
    device.check(project, check)


@each_check(TUNED_FORTRAN)
@pytest.mark.parametrize("project", [TUNED_FORTRAN, DEBUG_FORTRAN], ids=["tuned", "debug"])
def test_fortran(device, check, project):
    device.check(project, check)


@pytest.mark.parametrize("declaration", ["class(box), allocatable :: a(:)", "type(box), allocatable :: a"])
def test_host_data_still_refuses_what_gcc_cannot_compile(tmp_path, declaration):
    (tmp_path / "bad.f90").write_text(
        f"type box\ninteger n\nend type\n{declaration}\n"
        "!$acc host_data use_device(a)\ncall f()\n!$acc end host_data\nend\n"
    )
    done = shell("gpuld-fortran -acc -c bad.f90", tmp_path, check=False)
    assert done.returncode != 0
    assert "neither a POINTER nor an array" in done.stderr
