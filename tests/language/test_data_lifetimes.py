"""Reference counts, and the directives that only move data, in C (OpenACC 2.7, sections 2.6, 2.8 and 2.14.4)."""

from support import ARRAYS, checks, each_check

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

    CHECK(host_data_if_present_keeps_an_address_just_past_present_data) {
      double rows[2][N], *second = rows[1], *seen;
      #pragma acc data create(rows[0:1])
      #pragma acc host_data use_device(second) if_present
      seen = second;
      EXPECT(seen == rows[1], 1);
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


@each_check(LIFETIMES)
def test_lifetimes(device, check):
    device.check(LIFETIMES, check)
