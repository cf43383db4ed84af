"""Activity queues (OpenACC 2.7, section 2.16).

Work that must be waited for starts behind a slow kernel, so that on a GPU a missing wait gives a wrong value.
"""

from support import ARRAYS, checks, each_check

QUEUES = checks(
    "queues.c",
    """
    #include "arrays.h"

    static void stall(int queue) {
      #pragma acc serial async(queue)
      {
        double x = 1;
        for (int i = 0; i < 500000; i++) x = x * 0.5 + i;
        volatile double kept = x;
        (void)kept;
      }
    }

    static void fill_late(double *a, double first, int queue) {
      stall(queue);
      #pragma acc parallel loop present(a[0:N]) async(queue)
      for (int i = 0; i < N; i++) a[i] = first + i;
    }

    static void twice(double *a, int queue) {
      #pragma acc parallel loop present(a[0:N]) async(queue)
      for (int i = 0; i < N; i++) a[i] *= 2;
    }

    // Makes `a` 1 + i, late, on queue 1. The statement must double it afterwards, and leave nothing running.
    #define EXPECT_DOUBLED_IN_ORDER(...)       \\
      double a[N];                             \\
      fill(a, N, -500);                        \\
      acc_copyin(a, sizeof a);                 \\
      fill_late(a, 1, 1);                      \\
      __VA_ARGS__;                             \\
      acc_copyout(a, sizeof a);                \\
      EXPECT_EACH(a, N, 2 + 2 * i)

    CHECK(a_queue_runs_in_order) { EXPECT_DOUBLED_IN_ORDER(twice(a, 1); _Pragma("acc wait(1)")); }
    CHECK(wait_waits_for_every_queue) { EXPECT_DOUBLED_IN_ORDER(_Pragma("acc wait") twice(a, acc_async_sync)); }
    CHECK(wait_takes_a_list) { EXPECT_DOUBLED_IN_ORDER(_Pragma("acc wait(7, 1, 3)") twice(a, acc_async_sync)); }
    CHECK(acc_wait_waits_for_one_queue) { EXPECT_DOUBLED_IN_ORDER(acc_wait(1); twice(a, acc_async_sync)); }
    CHECK(acc_wait_all_waits_for_every_queue) { EXPECT_DOUBLED_IN_ORDER(acc_wait_all(); twice(a, acc_async_sync)); }

    CHECK(an_async_wait_joins_two_queues) {
      EXPECT_DOUBLED_IN_ORDER(_Pragma("acc wait(1) async(2)") twice(a, 2); acc_wait(2));
    }

    CHECK(an_async_wait_with_no_list_joins_every_queue) {
      EXPECT_DOUBLED_IN_ORDER(_Pragma("acc wait async(2)") twice(a, 2); acc_wait(2));
    }

    CHECK(acc_wait_async_joins_two_queues) { EXPECT_DOUBLED_IN_ORDER(acc_wait_async(1, 2); twice(a, 2); acc_wait(2)); }

    CHECK(acc_wait_all_async_joins_every_queue) {
      EXPECT_DOUBLED_IN_ORDER(acc_wait_all_async(2); twice(a, 2); acc_wait(2));
    }

    CHECK(a_queue_may_wait_for_itself) { EXPECT_DOUBLED_IN_ORDER(acc_wait_async(1, 1); twice(a, 1); acc_wait(1)); }

    CHECK(the_tests_become_true_only_when_the_work_is_done) {
      EXPECT_DOUBLED_IN_ORDER(while (!acc_async_test(1)); stall(2); twice(a, 2); while (!acc_async_test_all()););
    }

    CHECK(an_unused_queue_is_idle) {
      acc_wait(41);
      EXPECT(acc_async_test(42) != 0, 1);
    }

    CHECK(a_region_waits_for_the_queues_that_it_names) {
      double a[N], b[N];
      #pragma acc data copyout(a) create(b)
      {
        fill_late(a, 1, 1);
        fill_late(b, 100, 2);
        #pragma acc parallel loop wait(1, 2) async(3)
        for (int i = 0; i < N; i++) a[i] += b[i];
        #pragma acc parallel loop wait(3)
        for (int i = 0; i < N; i++) a[i] *= 2;
      }
      EXPECT_EACH(a, N, 202 + 4 * i);
    }

    CHECK(data_directives_wait_for_the_queues_that_they_name) {
      double a[N];
      #pragma acc enter data create(a)
      fill_late(a, 1, 1);
      #pragma acc update self(a) wait(1)
      EXPECT_EACH(a, N, 1 + i);
      fill_late(a, 500, 2);
      #pragma acc exit data copyout(a) wait
      EXPECT_EACH(a, N, 500 + i);
    }

    CHECK(data_directives_run_in_their_queue) {
      double a[N], b[N];
      fill(a, N, 1);
      fill(b, N, 200);
      stall(1);
      #pragma acc enter data copyin(a) create(b) async(1)
      #pragma acc update device(b) async(1)
      twice(a, 1);
      twice(b, 1);
      #pragma acc update self(b) async(1)
      #pragma acc exit data copyout(a) delete(b) async(1)
      #pragma acc wait(1)
      EXPECT_EACH(a, N, 2 + 2 * i);
      EXPECT_EACH(b, N, 400 + 2 * i);
      EXPECT(PRESENT(a, N) || PRESENT(b, N), 0);
    }

    CHECK(an_async_region_copies_and_reduces) {
      double a[N], sum = 5;
      fill(a, N, 0);
      stall(1);
      #pragma acc parallel loop copy(a) reduction(+:sum) async(1)
      for (int i = 0; i < N; i++) sum += a[i]++;
      #pragma acc wait(1)
      EXPECT_EACH(a, N, i + 1);
      EXPECT(sum, 4955);
    }

    CHECK(firstprivate_values_are_taken_when_the_region_is_queued) {
      double a[N];
      #pragma acc data copyout(a)
      {
        stall(1);
        for (int i = 0; i < N; i++) {
          double table[2] = {i, 1000};
          #pragma acc serial async(1) firstprivate(table)
          a[i] = table[0] + table[1];
        }
        #pragma acc wait(1)
      }
      EXPECT_EACH(a, N, 1000 + i);
    }

    CHECK(memory_that_a_queue_still_uses_is_not_given_out_again) {
      double a[N], b[N];
      fill(b, N, 200);
      #pragma acc enter data create(a)
      fill_late(a, 1, 1);
      #pragma acc exit data delete(a) async(1)
      #pragma acc data copy(b)
      acc_wait(1);
      EXPECT_EACH(b, N, 200 + i);
    }

    CHECK(async_with_no_value_is_one_queue) {
      double a[N];
      #pragma acc data copyout(a)
      {
        fill_late(a, 1, acc_async_noval);
        #pragma acc parallel loop async
        for (int i = 0; i < N; i++) a[i] *= 2;
        acc_wait(acc_async_noval);
      }
      EXPECT_EACH(a, N, 2 + 2 * i);
    }

    CHECK(the_default_queue_can_be_chosen) {
      int first = acc_get_default_async();
      acc_set_default_async(1);
      EXPECT(acc_get_default_async(), 1);
      EXPECT_DOUBLED_IN_ORDER(twice(a, acc_async_noval); acc_wait(1));
      acc_set_default_async(acc_async_default);
      EXPECT(acc_get_default_async(), first);
    }

    CHECK(queues_may_be_many_and_their_numbers_large) {
      static double rows[40][N];
      #pragma acc data copyout(rows)
      {
        for (int r = 0; r < 40; r++) {
          #pragma acc parallel loop async(r * 50000000)
          for (int i = 0; i < N; i++) rows[r][i] = r + i;
        }
        #pragma acc wait
      }
      for (int r = 0; r < 40; r++) EXPECT_EACH(rows[r], N, r + i);
    }

    CHECK(the_data_routines_run_in_their_queue) {
      double a[N], b[N];
      fill(a, N, 1);
      fill(b, N, 200);
      stall(1);
      acc_copyin_async(a, sizeof a, 1);
      acc_create_async(b, sizeof b, 1);
      acc_update_device_async(b, sizeof b, 1);
      twice(a, 1);
      twice(b, 1);
      acc_update_self_async(b, sizeof b, 1);
      acc_copyout_async(a, sizeof a, 1);
      acc_delete_async(b, sizeof b, 1);
      acc_wait(1);
      EXPECT_EACH(a, N, 2 + 2 * i);
      EXPECT_EACH(b, N, 400 + 2 * i);
      EXPECT(PRESENT(a, N) || PRESENT(b, N), 0);
    }

    CHECK(the_finalizing_routines_run_in_their_queue) {
      double a[N], b[N];
      for (int i = 0; i < 2; i++) {
        #pragma acc enter data create(a, b)
      }
      fill_late(a, 1, 1);
      acc_copyout_finalize_async(a, sizeof a, 1);
      acc_delete_finalize_async(b, sizeof b, 1);
      acc_wait(1);
      EXPECT_EACH(a, N, 1 + i);
      EXPECT(PRESENT(a, N) || PRESENT(b, N), 0);
    }

    CHECK(the_memcpy_routines_run_in_their_queue) {
      double a[N], in[N], out[N], *other = acc_malloc(sizeof a), *device = acc_create(a, sizeof a);
      fill(in, N, 1);
      stall(1);
      acc_memcpy_to_device_async(device, in, sizeof a, 1);
      twice(a, 1);
      acc_memcpy_device_async(other, device, sizeof a, 1);
      acc_memcpy_from_device_async(out, other, sizeof a, 1);
      acc_wait(1);
      EXPECT_EACH(out, N, 2 + 2 * i);
      acc_delete(a, sizeof a);
      acc_free(other);
    }
    """,
    before=ARRAYS,
)


@each_check(QUEUES)
def test_queues(device, check):
    device.check(QUEUES, check)
