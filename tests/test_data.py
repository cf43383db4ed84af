"""Data clauses and directives in C (OpenACC 2.7, sections 2.6 to 2.8 and 2.14.4)."""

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
    """,
    before=ARRAYS,
)

LIFETIMES = checks(
    "lifetimes.c",
    """
    #include "arrays.h"

    static volatile int yes = 1, no = 0;

    CHECK(only_the_outermost_region_copies) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copy(a)
      {
        #pragma acc data copyout(a)
        fill_device(a, N, 500);
        EXPECT_EACH(a, N, 1 + i);
        EXPECT(PRESENT(a, N), 1);
      }
      EXPECT_EACH(a, N, 500 + i);
    }

    CHECK(each_enter_needs_its_exit) {
      double a[N];
      fill(a, N, 1);
      #pragma acc enter data copyin(a)
      fill(a, N, 200);
      #pragma acc enter data copyin(a)
      EXPECT_ON_DEVICE(a, N, 1 + i);
      #pragma acc exit data copyout(a)
      EXPECT_EACH(a, N, 200 + i);
      EXPECT(PRESENT(a, N), 1);
      #pragma acc exit data copyout(a)
      EXPECT_EACH(a, N, 1 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(entering_a_subsection_counts_for_the_whole_mapping) {
      double a[N];
      #pragma acc enter data create(a)
      #pragma acc enter data create(a[10:5])
      #pragma acc exit data delete(a)
      EXPECT(PRESENT(a, N), 1);
      #pragma acc exit data delete(a[10:5])
      EXPECT(PRESENT(a, 1), 0);
    }

    CHECK(delete_copies_nothing) {
      double a[N];
      fill(a, N, 1);
      #pragma acc enter data create(a)
      fill_device(a, N, 500);
      #pragma acc exit data delete(a)
      EXPECT_EACH(a, N, 1 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(exit_copies_only_the_section_that_it_names) {
      double a[N];
      fill(a, N, 0);
      #pragma acc enter data create(a)
      fill_device(a, N, 500);
      #pragma acc exit data copyout(a[10:5])
      EXPECT_EACH(a, N, i >= 10 && i < 15 ? 500 + i : i);
      EXPECT(PRESENT(a, 1), 0);
    }

    CHECK(finalize_drops_every_dynamic_reference) {
      double a[N];
      for (int i = 0; i < 3; i++) {
        #pragma acc enter data create(a)
      }
      fill_device(a, N, 500);
      #pragma acc exit data copyout(a) finalize
      EXPECT_EACH(a, N, 500 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(exit_cannot_end_a_structured_lifetime) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copyin(a)
      {
        fill_device(a, N, 500);
        #pragma acc enter data copyin(a)
        #pragma acc exit data copyout(a) finalize
        #pragma acc exit data delete(a)
        EXPECT_EACH(a, N, 1 + i);
        EXPECT_ON_DEVICE(a, N, 500 + i);
      }
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(a_dynamic_reference_outlives_its_region) {
      double a[N];
      fill(a, N, 1);
      #pragma acc data copy(a)
      {
        fill_device(a, N, 500);
        #pragma acc enter data copyin(a)
      }
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(a)
      EXPECT_EACH(a, N, 500 + i);
    }

    CHECK(a_region_that_drops_the_last_reference_copies) {
      double a[N];
      fill(a, N, 1);
      #pragma acc enter data create(a)
      #pragma acc data copyout(a)
      {
        #pragma acc exit data delete(a)
        fill_device(a, N, 500);
      }
      EXPECT_EACH(a, N, 500 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(present_holds_a_structured_reference) {
      double a[N];
      #pragma acc enter data create(a)
      #pragma acc data present(a)
      {
        #pragma acc exit data delete(a)
        EXPECT(PRESENT(a, N), 1);
      }
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(arrays_that_enter_together_leave_apart) {
      double a[N], b[N];
      fill(a, N, 1);
      fill(b, N, 200);
      #pragma acc enter data copyin(a, b)
      #pragma acc exit data delete(a)
      EXPECT(PRESENT(a, N), 0);
      EXPECT_ON_DEVICE(b, N, 200 + i);
      #pragma acc exit data delete(b)
    }

    CHECK(exit_ignores_absent_data) {
      double a[N];
      fill(a, N, 1);
      #pragma acc exit data copyout(a)
      #pragma acc exit data delete(a) finalize
      EXPECT_EACH(a, N, 1 + i);
    }

    CHECK(thousands_of_mappings_stay_apart) {
      enum { COUNT = 3001 };
      static double cells[COUNT];
      fill(cells, COUNT, 0);
      for (int i = 0; i < COUNT; i++) {
        #pragma acc enter data copyin(cells[i * 7 % COUNT:1])
      }
      fill(cells, COUNT, -9000);
      for (int i = 0; i < COUNT; i++) {
        #pragma acc exit data copyout(cells[i * 11 % COUNT:1])
      }
      EXPECT_EACH(cells, COUNT, i);
    }

    CHECK(a_false_if_skips_a_data_region) {
      double a[N], b[N];
      #pragma acc data create(b) if(yes)
      {
        #pragma acc data create(a) if(no)
        EXPECT(PRESENT(a, N), 0);
        EXPECT(PRESENT(b, N), 1);
      }
      EXPECT(PRESENT(b, N), 0);
    }

    CHECK(a_false_if_skips_enter_exit_and_update) {
      double a[N];
      fill(a, N, 1);
      #pragma acc enter data copyin(a) if(no)
      EXPECT(PRESENT(a, N), 0);
      #pragma acc enter data create(a) if(yes)
      fill_device(a, N, 500);
      #pragma acc update self(a) if(no)
      #pragma acc exit data copyout(a) if(no)
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(a) if(yes)
      EXPECT_EACH(a, N, 500 + i);
    }

    CHECK(a_false_if_runs_a_region_on_host_data) {
      double a[N], *p = a, step = 10;
      int on_host = 0;
      fill(a, N, 1);
      #pragma acc data copyin(a)
      {
        #pragma acc parallel loop present(p[0:N]) if(no) reduction(+:on_host)
        for (int i = 0; i < N; i++) {
          p[i] += step;
          on_host += acc_on_device(acc_device_host) != 0;
        }
        EXPECT_ON_DEVICE(a, N, 1 + i);
      }
      EXPECT_EACH(a, N, 11 + i);
      EXPECT(on_host, N);
    }

    CHECK(update_moves_only_its_section) {
      double a[N], *p = a;
      fill(a, N, 0);
      #pragma acc data copyin(a)
      {
        fill(a, N, 200);
        #pragma acc update device(p[10:5])
        EXPECT_ON_DEVICE(a, N, i >= 10 && i < 15 ? 200 + i : i);
        #pragma acc update self(a[50:5]) host(p[90:10])
        EXPECT_EACH(a, N, (i >= 50 && i < 55) || i >= 90 ? i : 200 + i);
      }
    }

    CHECK(update_moves_scalars_and_members) {
      struct { int kept, moved; } s = {1, 2};
      int x = 3;
      #pragma acc data copyin(s, x)
      {
        x = 30;
        #pragma acc update device(x)
        #pragma acc serial
        s.kept = s.moved = x++;
        #pragma acc update self(s.moved, x)
      }
      EXPECT(s.kept, 1);
      EXPECT(s.moved, 30);
      EXPECT(x, 31);
    }

    CHECK(update_if_present_skips_only_absent_data) {
      double a[N], absent[N];
      fill(absent, N, 1);
      #pragma acc data create(a)
      {
        fill_device(a, N, 500);
        #pragma acc update self(absent, a) if_present
      }
      EXPECT_EACH(a, N, 500 + i);
      EXPECT_EACH(absent, N, 1 + i);
    }

    CHECK(host_data_gives_device_addresses) {
      double a[N], *p = a + 10, *of_array, *of_pointer;
      #pragma acc data create(a)
      {
        #pragma acc host_data use_device(a, p)
        {
          of_array = a;
          of_pointer = p;
        }
        EXPECT(of_array != a && of_array == acc_deviceptr(a), 1);
        EXPECT(of_pointer - of_array, 10);
        EXPECT(p - a, 10);
      }
    }

    CHECK(host_data_if_present_keeps_absent_addresses) {
      double a[N], *p = a, *seen;
      #pragma acc host_data use_device(p) if_present
      seen = p;
      EXPECT(seen == a, 1);
    }

    CHECK(host_data_with_a_false_if_keeps_host_addresses) {
      double a[N], *p = a, *seen;
      #pragma acc data create(a)
      #pragma acc host_data use_device(p) if(no)
      seen = p;
      EXPECT(seen == a, 1);
    }
    """,
    before=ARRAYS,
)

POINTERS = checks(
    "pointers.c",
    """
    #include "arrays.h"

    struct vector { int n; double *v; };

    static double *pointer_on_device(struct vector *s) {
      struct vector copy;
      acc_memcpy_from_device(&copy, acc_deviceptr(s), sizeof copy);
      return copy.v;
    }

    #define ATTACHED(s) (pointer_on_device(&(s)) == acc_deviceptr((s).v))
    #define DETACHED(s) (pointer_on_device(&(s)) == (s).v)

    CHECK(a_member_section_is_attached_and_the_host_pointer_restored) {
      double a[N];
      struct vector s = {N, a};
      fill(a, N, 1);
      #pragma acc data copy(s)
      #pragma acc parallel loop copy(s.v[0:N])
      for (int i = 0; i < s.n; i++) s.v[i] *= 2;
      EXPECT(s.v == a, 1);
      EXPECT_EACH(a, N, 2 + 2 * i);
    }

    CHECK(a_member_section_may_start_anywhere) {
      double a[N];
      struct vector s = {N, a};
      fill(a, N, 0);
      #pragma acc data copyin(s)
      #pragma acc data copy(s.v[20:10])
      #pragma acc parallel loop present(s)
      for (int i = 20; i < 30; i++) s.v[i] = -s.v[i];
      EXPECT_EACH(a, N, i >= 20 && i < 30 ? -i : i);
    }

    CHECK(members_map_without_their_structure) {
      struct { double before[8]; int n; double *v; double scale, after[8]; } s = {.n = N, .scale = 3};
      double a[N];
      s.v = a;
      fill(a, N, 0);
      #pragma acc parallel loop copyin(s.n, s.scale, s.v) copy(s.v[0:N])
      for (int i = 0; i < s.n; i++) s.v[i] *= s.scale;
      EXPECT_EACH(a, N, 3 * i);
      EXPECT(PRESENT(&s.n, 1), 0);
    }

    CHECK(enter_and_exit_make_a_deep_copy_through_a_pointer) {
      double a[N];
      struct vector whole = {N, a}, *s = &whole;
      fill(a, N, 1);
      #pragma acc enter data copyin(s[0:1])
      #pragma acc enter data copyin(s->v[0:N])
      #pragma acc parallel loop present(s[0:1])
      for (int i = 0; i < s->n; i++) s->v[i] += 10;
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(s->v[0:N])
      #pragma acc exit data copyout(s[0:1])
      EXPECT(s->v == a, 1);
      EXPECT_EACH(a, N, 11 + i);
      EXPECT(PRESENT(s, 1) || PRESENT(a, N), 0);
    }

    CHECK(each_element_of_an_array_of_structures_has_its_own_attachment) {
      double a[N];
      struct vector rows[4];
      fill(a, N, 0);
      for (int r = 0; r < 4; r++) rows[r] = (struct vector){25, a + 25 * r};
      #pragma acc enter data copyin(rows)
      for (struct vector *row = rows; row < rows + 4; row++) {
        #pragma acc enter data copyin(row->v[0:25])
      }
      #pragma acc parallel loop collapse(2) present(rows)
      for (int r = 0; r < 4; r++)
        for (int i = 0; i < 25; i++) rows[r].v[i] += 1000 * r;
      for (struct vector *row = rows; row < rows + 4; row++) {
        #pragma acc exit data copyout(row->v[0:25])
      }
      #pragma acc exit data copyout(rows)
      EXPECT_EACH(a, N, i + 1000 * (i / 25));
      EXPECT(rows[3].v == a + 75, 1);
    }

    CHECK(the_attach_clause_lasts_for_its_region) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) copyout(a)
      {
        EXPECT(DETACHED(s), 1);
        #pragma acc parallel loop attach(s.v)
        for (int i = 0; i < N; i++) s.v[i] = 5 * i;
        EXPECT(DETACHED(s), 1);
      }
      EXPECT_EACH(a, N, 5 * i);
    }

    CHECK(each_attach_needs_its_detach) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a)
      {
        #pragma acc enter data attach(s.v)
        #pragma acc enter data attach(s.v)
        #pragma acc exit data detach(s.v)
        EXPECT(ATTACHED(s), 1);
        #pragma acc exit data detach(s.v)
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(finalize_drops_every_attachment) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a)
      {
        #pragma acc enter data attach(s.v)
        #pragma acc enter data attach(s.v)
        #pragma acc exit data detach(s.v) finalize
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(attaching_a_moved_pointer_follows_it) {
      double a[N], b[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a, b)
      {
        acc_attach((void **)&s.v);
        s.v = b;
        acc_attach((void **)&s.v);
        EXPECT(ATTACHED(s), 1);
        acc_detach((void **)&s.v);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(the_routines_count_as_the_clauses_do) {
      double a[N];
      struct vector s = {N, a};
      void **pointer = (void **)&s.v;
      #pragma acc data copyin(s) create(a)
      {
        for (int i = 0; i < 3; i++) acc_attach(pointer);
        acc_detach(pointer);
        EXPECT(ATTACHED(s), 1);
        acc_detach_finalize(pointer);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(the_async_routines_count_too) {
      double a[N];
      struct vector s = {N, a};
      void **pointer = (void **)&s.v;
      #pragma acc data copyin(s) create(a)
      {
        for (int i = 0; i < 3; i++) acc_attach_async(pointer, 1);
        acc_detach_async(pointer, 1);
        acc_wait(1);
        EXPECT(ATTACHED(s), 1);
        acc_detach_finalize_async(pointer, 1);
        acc_wait(1);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(updating_a_member_section_keeps_the_attachment) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s)
      #pragma acc data create(s.v[0:N])
      {
        fill(a, N, 7);
        #pragma acc update device(s.v[0:N])
        EXPECT(ATTACHED(s), 1);
        EXPECT_ON_DEVICE(a, N, 7 + i);
      }
    }

    CHECK(an_empty_member_section_is_harmless) {
      volatile int zero = 0;
      struct vector s = {zero, NULL};
      #pragma acc enter data copyin(s)
      #pragma acc enter data copyin(s.v[0:s.n])
      EXPECT(pointer_on_device(&s) == NULL, 1);
      #pragma acc exit data copyout(s.v[0:s.n])
      #pragma acc exit data delete(s)
      EXPECT(PRESENT(&s, 1), 0);
    }
    """,
    before=ARRAYS,
)


@each_check(CLAUSES)
def test_clauses(device, check):
    device.check(CLAUSES, check)


@each_check(LIFETIMES)
def test_lifetimes(device, check):
    device.check(LIFETIMES, check)


@each_check(POINTERS)
def test_pointers(device, check):
    device.check(POINTERS, check)
