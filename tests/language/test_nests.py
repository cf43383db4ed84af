"""Loop nests in `parallel` constructs that GCC alone gets wrong, and only on a GPU.

The emulated device has one thread and cannot show those faults. So each nest must also give the same PTX as its
spelt-out form, which GCC gets right.
"""

import re

import pytest

from support import checks, each_check, shell

IN_C = checks(
    "nests.c",
    """
    enum { N = 37 };

    CHECK(tiles_that_do_not_divide_the_rows) {
      static int cells[N * N * N];
      #pragma acc parallel loop tile(2, 4, 8)
      for (int x = 0; x < N; x++)
        for (int y = 0; y < N; y++)
          for (int z = 0; z < N; z++) cells[(x * N + y) * N + z] += x + 100 * y + 10000 * z;
      EXPECT_EACH(cells, N * N * N, i / N / N + 100 * (i / N % N) + 10000 * (i % N));
    }

    CHECK(tiles_with_levels_and_a_sum) {
      long sum = 0;
      #pragma acc parallel loop gang vector tile(*, *) reduction(+:sum)
      for (int x = 0; x < N; x++)
        for (int y = N - 1; y >= 0; y--) sum += (long)x * y * y;
      EXPECT(sum, N * (N - 1) / 2 * ((N - 1) * N * (2 * N - 1) / 6));
    }

    CHECK(each_row_has_its_own_sum) {
      int rows[1000], sum = -1;
      #pragma acc parallel loop
      for (int i = 0; i < 1000; i++) {
        sum = i;
        #pragma acc loop reduction(+:sum)
        for (int j = 0; j < 100; j++) sum += j;
        rows[i] = sum;
      }
      EXPECT_EACH(rows, 1000, i + 4950);
      EXPECT(sum, -1);
    }

    CHECK(a_sum_that_is_cleared_last) {
      int rows[1000], sum = 0;
      #pragma acc parallel loop
      for (int i = 0; i < 1000; i++) {
        #pragma acc loop reduction(+:sum)
        for (int j = 0; j < 100; j++) sum += i + j;
        rows[i] = sum;
        sum = 0;
      }
      EXPECT_EACH(rows, 1000, 100 * i + 4950);
    }

    CHECK(one_scalar_as_a_row_sum_and_then_a_total) {
      int rows[1000], sum = 7;
      #pragma acc parallel
      {
        #pragma acc loop gang
        for (int i = 0; i < 1000; i++) {
          sum = i;
          #pragma acc loop vector reduction(+:sum)
          for (int j = 0; j < 100; j++) sum += j;
          rows[i] = sum;
        }
        #pragma acc loop gang reduction(+:sum)
        for (int i = 0; i < 100; i++) sum += i;
      }
      EXPECT_EACH(rows, 1000, i + 4950);
      EXPECT(sum, 7 + 4950);
    }

    CHECK(a_mapped_sum_stays_shared) {
      int sum = -1;
      #pragma acc data copy(sum)
      #pragma acc parallel loop gang
      for (int i = 0; i < 1000; i++)
        if (i == 500) {
          sum = i;
          #pragma acc loop vector reduction(+:sum)
          for (int j = 0; j < 100; j++) sum += j;
        }
      EXPECT(sum, 500 + 4950);
    }
    """,
)

IN_FORTRAN = checks(
    "nests.f90",
    """
    subroutine check_tiles_that_do_not_divide_the_columns() bind(c)
      use checks
      integer :: cells(37, 41), i, j
      !$acc parallel loop tile(*, *)
      do j = 1, 41
        do i = 1, 37
          cells(i, j) = i + 100 * j
        end do
      end do
      call expect(all(cells == reshape([((i + 100 * j, i = 1, 37), j = 1, 41)], [37, 41])), .true.)
    end subroutine

    subroutine check_each_row_has_its_own_sum_in_a_dummy() bind(c)
      use checks
      integer :: rows(1000), total, k
      total = -1
      call add(total)
      call expect(all(rows == [(k + 5050, k = 1, 1000)]), .true.)
      call expect(total, -1)
    contains
      subroutine add(s)
        integer :: s, i, j
        !$acc parallel loop copyout(rows)
        do i = 1, 1000
          s = i
          !$acc loop reduction(+:s)
          do j = 1, 100
            s = s + j
          end do
          rows(i) = s
        end do
      end subroutine
    end subroutine
    """,
)

IN_OPENMP = checks(
    "truths.c",
    """
    CHECK(a_sum_of_truths_is_true) {
      _Bool any = 1, none = 0;
      #pragma omp target teams distribute parallel for reduction(+:any)
      for (int i = 0; i < 100; i++) any += i >= 0;
      #pragma omp target teams distribute parallel for reduction(+:none)
      for (int i = 0; i < 100; i++) none += i < 0;
      EXPECT(*(volatile unsigned char *)&any, 1);
      EXPECT(none, 0);
    }
    """,
    "-mp=gpu -O2",
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)


@each_check(IN_OPENMP)
def test_openmp(device, check):
    device.check(IN_OPENMP, check)


GRID = """void f(int n, int *a) {
#pragma acc parallel loop present(a[0:n]) @
for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i * n + j] = i;
}"""
GRID_IN_ROUTINE = "#pragma acc routine vector\n" + GRID.replace("parallel loop present(a[0:n])", "loop")
FORTRAN_GRID = """subroutine f(n, a)
integer :: n, a(n, n), i, j
!$acc parallel loop @
do j = 1, n; do i = 1, n; a(i, j) = j; end do; end do
end"""
ROWS = """void f(int n, float *a, float *b, float s) {
#pragma acc parallel loop present(a[0:n], b[0:n]) @
for (int i = 0; i < n; i++) {
  s = 0;
  #pragma acc loop reduction(+:s)
  for (int j = 0; j < n; j++) s += a[i * n + j];
  b[i] = s;
}}"""
FORTRAN_ROWS = """subroutine f(n, a)
integer :: n, i, j
real :: a(n, n), s
!$acc parallel
!$acc loop @
do j = 1, n
  s = 0
  do while (s < 1000)
    s = 0
    !$acc loop reduction(+:s)
    do i = 1, n; a(i, j) = 2 * a(i, j); s = s + a(i, j); end do
  end do
end do
!$acc end parallel
end"""
CLEARED_LAST = ROWS.replace("s = 0;", "").replace("b[i] = s;", "b[i] = s; s = 0;")
TRUTHS = """_Bool f(int n, _Bool *a, _Bool any) {
#pragma acc parallel loop present(a[0:n]) @
for (int i = 0; i < n; i++) any += a[i];
return any;
}"""
FORMS = {
    "tile": ("c", GRID, "tile(8, 4)", "collapse(2)"),
    "tile_on_one_level": ("c", GRID, "vector tile(8, 4)", "collapse(2)"),
    "tile_on_two_levels": ("cpp", GRID, "gang vector tile(*, *)", "gang vector collapse(2)"),
    "tile_in_a_routine": ("c", GRID_IN_ROUTINE, "tile(8, 4)", "collapse(2)"),
    "tile_in_fortran": ("f90", FORTRAN_GRID, "tile(8, 4)", "collapse(2)"),
    "row_sum": ("c", ROWS, "", "private(s)"),
    "row_sum_with_no_clause": ("c", ROWS.replace(" reduction(+:s)", ""), "", "private(s)"),
    "row_sum_in_a_reference": ("cpp", ROWS.replace("float s)", "float &s)"), "", "private(s)"),
    "row_sum_cleared_last": ("c", CLEARED_LAST, "", "firstprivate(s)"),
    "row_sum_in_fortran": ("f90", FORTRAN_ROWS, "", "private(s)"),
    "sum_of_truths": ("c", TRUTHS, "reduction(+:any)", "reduction(||:any)"),
}


def compile_form(folder, suffix, source):
    (folder / f"nest.{suffix}").write_text(source + "\n")
    driver = {"c": "cc", "cpp": "c++", "f90": "fortran"}[suffix]
    warnings = shell(f"gpuld-{driver} -acc -O2 -gpu=keep -c nest.{suffix}", folder).stderr
    return (folder / "nest.ptx").read_text(), warnings


@pytest.mark.parametrize("form", FORMS)
def test_the_ptx_is_that_of_the_spelt_out_form(tmp_path, form):
    suffix, source, short, spelt_out = FORMS[form]
    (ptx, warnings), (wanted, _) = (compile_form(tmp_path, suffix, source.replace("@", c)) for c in (short, spelt_out))
    assert re.search(r"st\.[ub]32" if source is GRID_IN_ROUTINE else r"%(tid|ctaid)\.x", wanted)
    assert ptx == wanted
    assert ("each thread has its own" in warnings) == (source is CLEARED_LAST)
