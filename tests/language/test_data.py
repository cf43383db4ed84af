"""Data clauses in C (OpenACC 2.7, section 2.7)."""

from support import ARRAYS, checks, each_check

CLAUSES = checks(
    "clauses.c",
    """
    #include "arrays.h"

    CHECK(copy_moves_both_ways) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copy(a)
      {
        EXPECT_ON_DEVICE(a, N, 1 + i);
        fill_device(a, N, 500);
        EXPECT_EACH(a, N, 1 + i);
      }
      EXPECT_EACH(a, N, 500 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(copyin_never_copies_back) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copyin(a)
      {
        EXPECT_ON_DEVICE(a, N, 1 + i);
        fill_device(a, N, 500);
      }
      EXPECT_EACH(a, N, 1 + i);
    }

    CHECK(copyout_never_copies_in) {
      double a[N], seen[N];
      fill(a, N, 123456);
      #pragma acc data copyout(a)
      {
        read_device(seen, a, N);
        fill_device(a, N, 500);
      }
      EXPECT(seen[3] == 123459, 0);
      EXPECT_EACH(a, N, 500 + i);
    }

    CHECK(create_copies_neither_way) {
      double a[N], seen[N];
      fill(a, N, 654321);
      #pragma acc data create(a)
      {
        read_device(seen, a, N);
        fill_device(a, N, 500);
        EXPECT_ON_DEVICE(a, N, 500 + i);
      }
      EXPECT(seen[3] == 654324, 0);
      EXPECT_EACH(a, N, 654321 + i);
    }

    CHECK(present_data_is_not_copied_again) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copyin(a)
      {
        fill(a, N, 200);
        #pragma acc parallel loop copy(a)
        for (int i = 0; i < N; i++) a[i] += 10;
        EXPECT_EACH(a, N, 200 + i);
        EXPECT_ON_DEVICE(a, N, 11 + i);
      }
    }

    CHECK(no_create_uses_present_data) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copyin(a)
      {
        #pragma acc parallel loop no_create(a)
        for (int i = 0; i < N; i++) a[i] += 10;
        EXPECT_ON_DEVICE(a, N, 11 + i);
      }
      EXPECT_EACH(a, N, 1 + i);
    }

    CHECK(no_create_leaves_absent_data_at_its_host_address) {
      double a[N], *p = a, *seen[2];
      #pragma acc data no_create(a)
      EXPECT(PRESENT(a, N), 0);
      #pragma acc serial no_create(a) copyout(seen)
      seen[0] = a;
      EXPECT(seen[0] == a, 1);
      #pragma acc serial no_create(p[0:N]) copyout(seen)
      seen[1] = p;
      EXPECT(seen[1] == a, 1);
    }

    CHECK(a_section_maps_only_its_elements) {
      double a[N], *p = a;
      fill(a, N, 0);
      #pragma acc data copy(p[10:20])
      {
        EXPECT(PRESENT(a + 10, 20), 1);
        EXPECT(PRESENT(a + 9, 1), 0);
        EXPECT(PRESENT(a + 30, 1), 0);
        #pragma acc parallel loop present(p[10:20])
        for (int i = 10; i < 30; i++) p[i] = -p[i];
      }
      EXPECT_EACH(a, N, i >= 10 && i < 30 ? -i : i);
    }

    CHECK(a_section_of_an_array_keeps_its_indices) {
      double a[N];
      fill(a, N, 0);
      #pragma acc parallel loop copy(a[40:5])
      for (int i = 40; i < 45; i++) a[i] = -a[i];
      EXPECT_EACH(a, N, i >= 40 && i < 45 ? -i : i);
    }

    CHECK(a_region_uses_the_section_that_its_data_construct_names) {
      double a[N];
      fill(a, N, 0);
      #pragma acc data copy(a[40:5])
      #pragma acc parallel loop
      for (int i = 40; i < 45; i++) a[i] = -a[i];
      EXPECT_EACH(a, N, i >= 40 && i < 45 ? -i : i);
    }

    CHECK(rows_of_a_variable_length_array) {
      volatile int five = 5;
      int rows = five, columns = five + 2;
      double a[rows][columns], *flat = &a[0][0];
      fill(flat, rows * columns, 0);
      #pragma acc parallel loop collapse(2) copy(a[1:3][0:columns])
      for (int row = 1; row < 4; row++)
        for (int column = 0; column < columns; column++) a[row][column] += 100;
      EXPECT_EACH(flat, 35, i >= 7 && i < 28 ? i + 100 : i);
    }

    CHECK(neighbouring_sections_are_mapped_apart) {
      double a[N];
      fill(a, N, 0);
      #pragma acc enter data copyin(a[0:50])
      #pragma acc enter data copyin(a[50:50])
      fill_device(a, 50, 1000);
      fill_device(a + 50, 50, 2000);
      #pragma acc exit data copyout(a[50:50])
      EXPECT(PRESENT(a, 50), 1);
      #pragma acc exit data delete(a[0:50])
      EXPECT_EACH(a, N, i < 50 ? i : 1950 + i);
    }

    CHECK(two_pointers_to_one_array_share_its_device_copy) {
      double a[N], *in = a, *out = a;
      fill(a, N, 1);
      #pragma acc parallel loop copyin(in[0:N]) present(out[0:N])
      for (int i = 0; i < N; i++) out[i] = 2 * in[i];
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc parallel loop copy(in[0:N], out[0:N])
      for (int i = 0; i < N; i++) out[i] = 2 * in[i];
      EXPECT_EACH(a, N, 2 + 2 * i);
    }

    CHECK(an_array_named_by_both_copyin_and_copyout_moves_both_ways) {
      double a[N], *in = a, *out = a;
      fill(a, N, 1);
      #pragma acc parallel loop copyin(in[0:N]) copyout(out[0:N])
      for (int i = 0; i < N; i++) out[i] = 2 * in[i];
      EXPECT_EACH(a, N, 2 + 2 * i);
      #pragma acc parallel loop copyout(out[0:N]) copyin(in[0:N])
      for (int i = 0; i < N; i++) out[i] = 2 * in[i];
      EXPECT_EACH(a, N, 4 + 4 * i);
    }

    CHECK(device_copies_keep_their_alignment) {
      char small[3] = {1, 2, 3};
      static _Alignas(128) double aligned[16];
      unsigned long address;
      #pragma acc serial copy(small, aligned) copyout(address)
      address = (unsigned long)aligned + (small[0] - 1);
      EXPECT(address % 128, 0);
    }

    CHECK(an_array_larger_than_any_staging_buffer_arrives_whole) {
      int n = 9000001, *a = malloc(n * sizeof *a);
      for (int i = 0; i < n; i++) a[i] = i;
      #pragma acc parallel loop copy(a[1:n - 2])
      for (int i = 1; i < n - 1; i++) a[i] = 3 * a[i] + 1;
      EXPECT_EACH(a, n, i == 0 || i == n - 1 ? i : 3 * i + 1);
      free(a);
    }

    CHECK(arrays_and_structures_default_to_copy) {
      double a[N];
      struct { int n; double x; } s = {4, 2.5};
      fill(a, N, 1);
      #pragma acc serial
      {
        a[7] += s.x;
        s.n++;
      }
      EXPECT(a[7], 10.5);
      EXPECT(s.n, 5);
    }

    CHECK(a_pointer_with_no_clause_finds_its_present_target) {
      double a[N], *middle = a + 50;
      fill(a, N, 0);
      #pragma acc enter data copyin(a)
      #pragma acc parallel loop
      for (int i = -50; i < 50; i++) middle[i] += 7;
      EXPECT_EACH(a, N, i);
      #pragma acc exit data copyout(a)
      EXPECT_EACH(a, N, i + 7);
    }

    CHECK(default_present_copies_nothing) {
      double a[N];
      fill(a, N, 1);
      #pragma acc enter data copyin(a)
      #pragma acc parallel loop default(present)
      for (int i = 0; i < N; i++) a[i] += 10;
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(a)
      EXPECT_EACH(a, N, 11 + i);
    }

    CHECK(a_scalar_in_a_data_clause_is_shared_between_regions) {
      int x = 1, seen;
      #pragma acc data copy(x)
      {
        #pragma acc serial
        x += 10;
        #pragma acc serial copyout(seen)
        seen = x++;
        EXPECT(x, 1);
      }
      EXPECT(seen, 11);
      EXPECT(x, 12);
    }

    CHECK(a_scalar_declared_inside_a_data_construct_is_still_firstprivate) {
      double a[N];
      #pragma acc data copyout(a)
      {
        int step = 2, mapped = 1, sum = 0;
        double *p = a;
        #pragma acc data copy(mapped)
        #pragma acc serial
        p[0] = step += mapped++;
        #pragma acc parallel loop reduction(+:sum)
        for (int i = 1; i < N; i++) sum += p[i] = step;
        EXPECT(step, 2);
        EXPECT(mapped, 2);
        EXPECT(sum, 2 * (N - 1));
      }
      EXPECT_EACH(a, N, i ? 2 : 3);
    }

    CHECK(deviceptr_is_used_as_it_is) {
      double a[N], *d = acc_malloc(sizeof a);
      #pragma acc parallel loop deviceptr(d)
      for (int i = 0; i < N; i++) d[i] = 3 * i;
      #pragma acc data deviceptr(d)
      #pragma acc parallel loop copyout(a)
      for (int i = 0; i < N; i++) a[i] = d[i] + 1;
      acc_free(d);
      EXPECT_EACH(a, N, 3 * i + 1);
    }

    CHECK(a_zero_length_section_maps_nothing) {
      double a[N], *p = a, *null = NULL;
      volatile int zero = 0;
      int n = zero, runs = 0;
      #pragma acc data copy(p[0:n], null[0:n])
      EXPECT(PRESENT(a, 1), 0);
      #pragma acc enter data copyin(p[0:n], null[0:n])
      EXPECT(PRESENT(a, 1), 0);
      #pragma acc update self(p[0:n], null[0:n])
      #pragma acc serial present(p[0:n], null[0:n]) copy(runs)
      {
        runs += null == NULL;
        for (int i = 0; i < n; i++) p[i] = null[i];
      }
      #pragma acc exit data copyout(p[0:n], null[0:n])
      EXPECT(runs, 1);
    }

    CHECK(a_zero_length_section_points_into_present_data) {
      double a[N], *p = a + 5;
      fill(a, N, 0);
      #pragma acc enter data copyin(a)
      #pragma acc serial present(p[0:0])
      p[1] = -1;
      EXPECT(a[6], 6);
      #pragma acc exit data copyout(a)
      EXPECT(a[6], -1);
    }

    CHECK(an_implicit_constant_is_not_copied_back) {
      static const double large[1000] = {1, 2}, small[2] = {3, 4};
      double a[2];
      #pragma acc parallel loop
      for (int i = 0; i < 2; i++) a[i] = large[i];
      EXPECT_EACH(a, 2, 1 + i);
      #pragma acc parallel loop async
      for (int i = 0; i < 2; i++) a[i] = small[i];
      #pragma acc wait
      EXPECT_EACH(a, 2, 3 + i);
    }
    """,
    before=ARRAYS,
)


@each_check(CLAUSES)
def test_clauses(device, check):
    device.check(CLAUSES, check)
