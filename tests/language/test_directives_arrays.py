"""Reductions on arrays, and private arrays and sections. The loops are long enough for a GPU to show a race."""

from support import checks, each_check

IN_C = checks(
    "arrays.c",
    """
    #include <complex.h>
    #include <math.h>
    enum { N = 60000, ROWS = 300, WIDTH = 200 };

    #pragma acc routine seq
    static void count(long *bins, int i) { bins[i % 3]++; }

    CHECK(a_small_array_may_go_to_a_routine) {
      long bins[3] = {1, 2, 3};
    #pragma acc parallel loop reduction(+:bins)
      for (int i = 0; i < N; i++)
        count(bins, i);
      EXPECT_EACH(bins, 3, N / 3 + i + 1);
    }

    CHECK(a_section_leaves_the_rest_alone) {
      double all[6] = {1, 1, 1, 1, 1, 1}, *a = all;
    #pragma acc parallel loop reduction(+:a[2:3])
      for (int i = 0; i < N; i++)
        a[2 + i % 3] += 2;
      EXPECT_EACH(all, 6, i >= 2 && i < 5 ? 2 * N / 3 + 1 : 1);
    }

    CHECK(a_length_may_be_known_only_at_run_time) {
      volatile int wanted = 1000;
      int n = wanted, *bins = calloc(n, sizeof *bins), *least = calloc(n, sizeof *least);
      float *most = calloc(n, sizeof *most);
      char *seen = calloc(n, 1);
    #pragma acc parallel loop reduction(+:bins[0:n]) reduction(max:most[0:n]) reduction(min:least[:n]) \\
        reduction(||:seen[0:n])
      for (int i = 0; i < N; i++) {
        bins[i % n]++;
        most[i % n] = fmaxf(most[i % n], i);
        if (-i < least[i % n])
          least[i % n] = -i;
        seen[i % n] = seen[i % n] || i == 4321;
      }
      EXPECT_EACH(bins, n, N / n);
      EXPECT_EACH(most, n, N - n + i);
      EXPECT_EACH(least, n, n - N - i);
      EXPECT_EACH(seen, n, i == 321);
    }

    CHECK(elements_may_be_narrow_or_complex) {
      unsigned char bits[100] = {0};
      double complex sums[2][2] = {{0}};
    #pragma acc parallel loop reduction(|:bits) reduction(+:sums)
      for (int i = 0; i < N; i++) {
        bits[i % 100] |= 1 << i / 100 % 7;
        sums[i % 2][i / 2 % 2] += 1 + 2 * I;
      }
      EXPECT_EACH(bits, 100, 127);
      EXPECT_EACH(((double *)sums), 8, N / 4 * (i % 2 + 1));
    }

    CHECK(nested_loops_reduce_one_array) {
      double sums[2] = {0, 0};
    #pragma acc parallel loop gang reduction(+:sums[0:2])
      for (int row = 0; row < ROWS; row++) {
    #pragma acc loop vector reduction(+:sums[0:2])
        for (int i = 0; i < WIDTH; i++)
          sums[i % 2] += 1;
      }
      EXPECT_EACH(sums, 2, N / 2);
    }

    CHECK(an_inner_loop_reduces_a_private_array) {
      static unsigned found[ROWS];
    #pragma acc parallel loop copyout(found)
      for (int row = 0; row < ROWS; row++) {
        unsigned force[3] = {row, 0, 0};
    #pragma acc loop vector reduction(+:force)
        for (int i = 0; i < WIDTH; i++)
          force[i % 2 + 1] += i % 2 + 1;
        found[row] = force[0] + 1000 * force[1] + 1000000 * force[2];
      }
      EXPECT_EACH(found, ROWS, i + 200100000);
    }

    CHECK(kernels_regions_reduce_arrays) {
      int bins[4] = {0}, *errors = bins;
    #pragma acc kernels loop independent reduction(+:bins)
      for (int i = 0; i < N; i++)
        bins[i % 4] += 1;
    #pragma acc kernels loop reduction(+:errors[2])
      for (int i = 0; i < N; i++)
        errors[2] -= 1;
      EXPECT_EACH(bins, 4, i == 2 ? N / 4 - N : N / 4);
    }

    CHECK(auto_and_serial_loops_keep_a_dependence) {
      static int a[1000], b[1000];
    #pragma acc parallel loop auto num_gangs(8) copy(a)
      for (int i = 1; i < 1000; i++)
        a[i] += a[i - 1] + 1;
    #pragma acc serial loop vector copy(b)
      for (int i = 1; i < 1000; i++)
        b[i] += b[i - 1] + 1;
      EXPECT_EACH(a, 1000, i);
      EXPECT_EACH(b, 1000, i);
    }

    CHECK(each_gang_has_its_own_section) {
      static double sums[ROWS];
      volatile int wanted = WIDTH;
      int n = wanted;
      double *work = NULL, *start = calloc(n + 1, sizeof *start);
      start[n] = 5;
    #pragma acc parallel private(work[0:n]) firstprivate(start[1:n]) copyout(sums)
    #pragma acc loop gang
      for (int row = 0; row < ROWS; row++) {
    #pragma acc loop vector
        for (int i = 0; i < n; i++)
          work[i] = row + start[i + 1];
        sums[row] = 0;
        for (int i = 0; i < n; i++)
          sums[row] += work[i];
        start[1] = 0;
      }
      EXPECT_EACH(sums, ROWS, i * WIDTH + 5);
    }

    CHECK(each_iteration_has_its_own_section) {
      static int sums[N];
      volatile int wanted = 5;
      int n = wanted, *work = NULL;
    #pragma acc parallel loop private(work[0:n]) copyout(sums)
      for (int row = 0; row < N; row++) {
        for (int i = 0; i < n; i++)
          work[i] = row;
        sums[row] = 0;
        for (int i = 0; i < n; i++)
          sums[row] += work[i];
      }
      EXPECT_EACH(sums, N, 5 * i);
    }

    CHECK(a_private_array_may_have_a_variable_length) {
      static int sums[ROWS];
      volatile int wanted = 3;
      int n = wanted, work[n][n];
    #pragma acc parallel loop private(work) copyout(sums)
      for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < n * n; i++)
          work[i / n][i % n] = row + i;
        sums[row] = work[2][1];
      }
      EXPECT_EACH(sums, ROWS, i + 7);
    }

    CHECK(lanes_share_their_workers_array) {
      static int sums[ROWS];
    #pragma acc parallel loop copyout(sums)
      for (int row = 0; row < ROWS; row++) {
        int work[WIDTH + 1] = {[WIDTH] = 3};
    #pragma acc loop
        for (int i = 0; i < WIDTH; i++)
          work[i] = row;
        sums[row] = 0;
        for (int i = 0; i <= WIDTH; i++)
          sums[row] += work[i];
      }
      EXPECT_EACH(sums, ROWS, i * WIDTH + 3);
    }
    """,
)

IN_CXX = checks(
    "references.cpp",
    """
    template <class T, int size> static void tally(T (&bins)[size], T *more) {
    #pragma acc parallel loop reduction(+:bins) reduction(*:more[1:2])
      for (int i = 0; i < 6000; i++) {
        ++bins[i % size];
        more[1 + i % 2] *= i < 6 ? 2 : 1;
      }
    }

    CHECK(templates_reduce_arrays_by_reference) {
      long few[3] = {}, many[100] = {}, more[3] = {1, 1, 1};
      tally(few, more);
      tally(many, more);
      EXPECT_EACH(few, 3, 2000);
      EXPECT_EACH(many, 100, 60);
      EXPECT_EACH(more, 3, i ? 64 : 1);
    }
    """,
)

IN_FORTRAN = checks(
    "arrays.f90",
    """
    module arrays
      use checks
      implicit none
      integer, parameter :: n = 60000, rows = 300, width = 200
    contains
      subroutine check_whole_arrays_are_reduced() bind(c)
        real(8) :: force(3), step(3), most(2, 50)
        logical :: all_small(2)
        integer :: i
        force = 1
        step = [1, 2, 3]
        most = 0
        all_small = .true.
        !$acc parallel loop reduction(+:force) reduction(max:most) reduction(.and.:all_small)
        do i = 1, n
          force = force + step
          most(2, mod(i, 50) + 1) = max(most(2, mod(i, 50) + 1), dble(i / 50))
          all_small(2) = all_small(2) .and. i < 777
        end do
        call expect(force, 1 + n * step)
        call expect([most(1, 1), most(2, 1), most(2, 2)], [0, n / 50, n / 50 - 1])
        call expect(all_small, [.true., .false.])
      end subroutine

      subroutine tally(shaped, explicit, m)
        integer :: m, shaped(:), explicit(m), i
        !$acc parallel loop reduction(+:shaped, explicit(2:3))
        do i = 1, n
          shaped(mod(i, m) + 1) = shaped(mod(i, m) + 1) + 1
          explicit(2 + mod(i, 2)) = explicit(2 + mod(i, 2)) + 1
        end do
      end subroutine

      subroutine check_dummies_sections_and_allocatables_are_reduced() bind(c)
        integer, allocatable :: a(:)
        integer :: b(4), i
        a = [0, 0, 0, 0]
        b = 1
        call tally(a, b, 4)
        !$acc parallel loop reduction(+:a)
        do i = 1, n
          a(:) = a(:) + b
        end do
        call expect(b, [1, 1 + n / 2, 1 + n / 2, 1])
        call expect(a, n / 4 + n * b)
      end subroutine

      subroutine use_work_arrays(m, start, sums)
        integer :: m, row
        real(8), allocatable :: start(:), work(:, :)
        real(8) :: automatic(m), sums(rows)
        allocate(work(0:1, m))
        !$acc parallel loop private(automatic(1:m), work) firstprivate(start)
        do row = 1, rows
          automatic = row
          work(0, :) = start
          work(1, :) = automatic
          sums(row) = sum(work)
        end do
        !$acc kernels loop independent private(automatic, work)
        do row = 1, rows
          automatic = row
          work(1, :) = automatic
          sums(row) = sums(row) + work(1, m)
        end do
      end subroutine

      subroutine check_allocatable_and_automatic_arrays_may_be_private() bind(c)
        real(8), allocatable :: start(:)
        real(8) :: sums(rows)
        integer :: i
        start = [1, 2, 3]
        call use_work_arrays(3, start, sums)
        call expect(sums, [(6 + 4 * i, i = 1, rows)])
      end subroutine

      subroutine check_lanes_share_a_private_array() bind(c)
        real(8) :: work(width), start(width), sums(rows), gang(width)
        integer :: row, i
        start = 1
        !$acc parallel firstprivate(start(1:width)) copyout(sums)
        !$acc loop gang worker private(work(1:width))
        do row = 1, rows
          !$acc loop vector
          do i = 1, width
            work(i) = row + start(i)
          end do
          sums(row) = sum(work)
        end do
        !$acc end parallel
        !$acc parallel loop gang private(gang) copy(sums)
        do row = 1, rows
          !$acc loop vector
          do i = 1, width
            gang(i) = row
          end do
          sums(row) = sums(row) + sum(gang)
        end do
        call expect(sums, [((2 * i + 1) * width, i = 1, rows)])
      end subroutine
    end module
    """,
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_CXX)
def test_cxx(device, check):
    device.check(IN_CXX, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)
