"""`kernels` regions in C and C++, checked by value. test_kernels_loops.py checks which loops run in parallel."""

import pytest

from support import checks, each_check

IN_C = checks(
    "kernels.c",
    """
    #include <math.h>
    #include <openacc.h>
    #include <stdbool.h>

    enum { N = 3000 };
    static double a[N], b[N], grid[50][70];
    int global_index, declared;
    #pragma acc declare create(declared)

    static void count_up(void) { for (int i = 0; i < N; i++) a[i] = i, b[i] = 0; }

    CHECK(a_temporary_is_private) {
      double t;
      count_up();
      #pragma acc kernels loop independent
      for (int i = 0; i < N; i++) {
        t = a[i];
        if (t > 9) t = 9;
        b[i] = t;
      }
      EXPECT_EACH(b, N, i > 9 ? 9 : i);
    }

    CHECK(an_unsigned_index_may_wrap_around_to_its_limit) {
      unsigned long n = N;
      count_up();
      #pragma acc kernels
      {
        for (unsigned long i = n - 1; i != -1ul; i--) b[i] = 1;
        for (unsigned char c = 250; c != 4; c++) b[c] = 2;
      }
      EXPECT_EACH(b, N, 1 + (i < 4 || (i >= 250 && i < 256)));
    }

    CHECK(every_kind_of_reduction_is_implicit) {
      double sum = 1, least = 7, most = -1, widest = 0;
      float product = 3;
      unsigned ors = 1u << 31, ands = ~0u, xors = 0;
      int count = 0, any = 0;
      bool all = true;
      count_up();
      #pragma acc kernels
      for (int i = 0; i < N; i++) {
        sum -= a[i];
        product *= i % 1000 ? 1 : 2;
        least = a[i] + 2 < least ? a[i] + 2 : least;
        if (a[i] > most) most = a[i];
        widest = fmax(widest, fabs(5 - a[i]));
        ors |= i & 6, ands &= ~(i & 9), xors ^= i == 77 ? 5 : 0;
        if (i % 3 == 0) count++;
        any = any || a[i] == 2999, all = all && a[i] < 2999;
      }
      double got[] = {sum, product, least, most, widest, ors, ands, xors, count, any, all};
      double wanted[] = {1 - N * (N - 1) / 2, 24, 2, N - 1, N - 6, (1u << 31) + 6, ~9u, 5, N / 3, 1, 0};
      EXPECT_EACH(got, 11, wanted[i]);
    }

    CHECK(a_flag_is_set_by_any_iteration) {
      int hit = 0, missed = 4;
      count_up();
      #pragma acc kernels loop independent
      for (int i = 0; i < N; i++) {
        if (a[i] == 1234) hit = 1;
        if (a[i] < 0) missed = 1;
      }
      EXPECT(10 * hit + missed, 14);
    }

    CHECK(values_after_a_nest_are_the_serial_ones) {
      int i, k = -1, rows = 0;
      double t = 0;
      #pragma acc kernels
      {
        for (i = 0; i < 50; i += 3)
          for (global_index = 69; global_index > 4; global_index--) grid[i][global_index] = t = i + global_index;
        for (int r = 0; r < rows; r++)
          for (k = 0; k < 70; k++) grid[r][k] = t = 0;
      }
      EXPECT(i, 51);
      EXPECT(global_index, 4);
      EXPECT(k, -1);
      EXPECT(t, 53);
    }

    CHECK(a_conditional_last_value_is_the_serial_one) {
      int last = -1;
      count_up();
      #pragma acc kernels loop independent
      for (int i = 0; i < N; i++)
        if (a[i] < 2000) last = i;
      EXPECT(last, 1999);
    }

    static void shift(double *to, double *from) {
      #pragma acc kernels
      for (int i = 0; i < N - 1; i++) to[i] = from[i] + 2;
    }

    CHECK(pointers_may_alias) {
      count_up();
      #pragma acc data copy(a)
      shift(a + 1, a);
      EXPECT_EACH(a, N, 2 * i);
    }

    CHECK(scalars_flow_between_the_parts_of_a_region) {
      double sum, scale = 0;
      int steps = 0;
      count_up();
      #pragma acc kernels
      do {
        sum = 0;
        for (int i = 0; i < N; i++) sum += a[i];
        scale = a[2] / 4 / a[1];
        for (int i = 0; i < N; i++) a[i] *= scale;
        if (++steps > 50) break;
      } while (sum > 1e6 && a[1] > 0);
      EXPECT(steps, 4);
      EXPECT(a[16], 1);
    }

    CHECK(a_condition_reads_the_device_copy) {
      int mode = 1;
      count_up();
      #pragma acc data copyin(mode, a)
      {
        mode = 2, a[5] = -1;
        #pragma acc kernels
        switch (mode) {
        case 1:
          if (a[5] > 0)
            for (int i = 0; i < N; i++) b[i] = 1;
          break;
        default:
          for (int i = 0; i < N; i++) b[i] = 2;
        }
      }
      EXPECT_EACH(b, N, 1);
    }

    CHECK(a_mapped_scalar_stays_on_the_device) {
      double sum = 5;
      count_up();
      #pragma acc enter data create(sum)
      #pragma acc kernels
      {
        sum = 0, declared = 3;
        for (int i = 0; i < N; i++) sum += a[i] < declared;
      }
      EXPECT(sum + declared, 5);
      #pragma acc exit data copyout(sum)
      EXPECT(sum, 3);
    }

    static void two_steps(double *restrict in, double *restrict work, double *restrict out, int queue, int device) {
      #pragma acc kernels copyin(in[5:N - 5]) create(work[:N]) copyout(out[:N]) async(queue) wait(2) if(device)
      {
        for (int i = 0; i < N; i++) work[i] = in[i < 5 ? 5 : i];
        for (int i = 0; i < N; i++) out[i] = work[N - 1 - i];
      }
      #pragma acc wait
    }

    CHECK(clauses_hold_for_the_whole_region) {
      static double work[N];
      for (int round = 0; round < 3; round++) {
        count_up();
        two_steps(a, work, b, round ? 1 : acc_async_sync, round < 2);
        EXPECT_EACH(b, N - 5, N - 1 - i);
        EXPECT(work[9], round < 2 ? 0 : 9);
      }
    }

    CHECK(queued_regions_pass_a_scalar_on) {
      double sum = 0;
      count_up();
      #pragma acc data copy(a, b)
      {
        #pragma acc kernels async(1)
        for (int i = 0; i < N; i++) sum += a[i] < 4;
        #pragma acc kernels async(1) default(present)
        {
          for (int i = 0; i < N; i++) b[i] = sum;
          for (int i = 0; i < N; i++) a[i] += b[N - 1 - i];
        }
        #pragma acc wait(1)
      }
      EXPECT_EACH(a, N, i + 4);
    }

    #define QUEUED_TOTAL(name, loop) \\
      static void name(void) { \\
        double sum = 0; \\
        _Pragma("acc parallel async(1)") _Pragma(loop) for (int i = 0; i < N; i++) sum += a[i] < 4; \\
        _Pragma("acc kernels async(1)") for (int i = 0; i < N; i++) b[i] += sum; \\
        _Pragma("acc wait(1)") \\
      }
    QUEUED_TOTAL(add_implicit_total, "acc loop")
    QUEUED_TOTAL(add_named_total, "acc loop reduction(+:sum)")
    QUEUED_TOTAL(add_implicit_total_again, "acc loop")

    CHECK(a_queued_total_reaches_a_region_in_any_function) {
      count_up();
      #pragma acc data copy(a, b)
      {
        add_implicit_total();
        add_named_total();
        add_implicit_total_again();
      }
      EXPECT_EACH(b, N, 12);
    }

    CHECK(sizes_and_levels_are_accepted) {
      int gangs = 7;
      double *memory = acc_malloc(sizeof grid), sum = 0;
      #pragma acc kernels deviceptr(memory) num_gangs(gangs) num_workers(2) vector_length(64)
      {
        #pragma acc loop independent gang(5)
        for (int i = 0; i < 50; i++)
          #pragma acc loop independent vector(128)
          for (int j = 0; j < 70; j++) memory[i * 70 + j] = i;
        #pragma acc loop independent gang(3) vector(4)
        for (int i = 0; i < 50; i++)
          #pragma acc loop independent gang(2) vector(32)
          for (int j = 0; j < 70; j++) sum += memory[i * 70 + j];
      }
      acc_free(memory);
      EXPECT(sum, 70 * 25 * 49);
    }

    CHECK(an_inner_loop_reduces_into_a_private_scalar) {
      double row;
      int width = 70;
      #pragma acc kernels
      {
        for (int i = 0; i < 50; i++)
          for (int j = 0; j < width; j++) grid[i][j] = i;
        for (int i = 0; i < 50; i++) {
          row = 1;
          for (int j = 0; j < width; j++) row += grid[i][j];
          b[i] = row;
        }
      }
      EXPECT_EACH(b, 50, 70 * i + 1);
    }

    CHECK(private_and_local_arrays_are_not_shared) {
      double scratch[40];
      #pragma acc kernels
      {
        double weights[3] = {1, 2, a[0] * 0 + 3};
        #pragma acc loop independent private(scratch)
        for (int i = 0; i < N; i++) {
          for (int j = 0; j < 40; j++) scratch[j] = i + j;
          b[i] = scratch[i % 40] * weights[2];
        }
      }
      EXPECT_EACH(b, N, 3 * (i + i % 40));
    }

    CHECK(atomics_share_their_variable) {
      int next = 0;
      count_up();
      #pragma acc kernels loop independent
      for (int i = 0; i < N; i++) {
        int slot;
        #pragma acc atomic capture
        slot = next++;
        b[slot] = 1;
      }
      EXPECT_EACH(b, N, 1);
    }

    CHECK(parallel_loops_get_implicit_reductions) {
      double sum = 1, most = 0;
      count_up();
      #pragma acc parallel loop
      for (int i = 0; i < 30; i++) {
        double row = 0;
        #pragma acc loop
        for (int j = 0; j < 100; j++) {
          row += a[100 * i + j];
          if (a[100 * i + j] > most) most = a[100 * i + j];
        }
        sum += row;
      }
      EXPECT(sum, 1 + N * (N - 1) / 2);
      EXPECT(most, N - 1);
    }

    CHECK(a_flattened_nest_visits_each_point_once) {
      int i, j, rows = 50, none = -3;
      long sum = 0;
      #pragma acc parallel loop reduction(+:sum)
      for (i = rows - 1; i >= 0; i -= 2)
        #pragma acc loop private(i) collapse(2)
        for (j = 3; j <= 9; j += 3)
          for (unsigned k = 0; k < 4; k++) {
            if (k == 2) continue;
            sum += i * j * k;
          }
      #pragma acc parallel loop collapse(2) reduction(+:sum)
      for (i = 0; i < none; i++)
        for (j = 0; j < none; j++) sum += 1;
      EXPECT(sum, 625 * 18 * 4);
    }
    """,
    "-acc -O2 -g -lm",
)

IN_CPP = checks(
    "kernels.cpp",
    """
    #include <algorithm>
    #include <cmath>
    #include <vector>

    template <class T> static T peak(const T *__restrict values, int count, T &sum) {
      T most = 0;
      #pragma acc kernels copyin(values[:count])
      {
        sum = 0;
        for (int i = 0; i < count; ++i) {
          const T &value = values[i];
          most = std::max(most, std::abs(value));
          sum += value;
        }
      }
      return most;
    }

    CHECK(templates_reduce_into_references) {
      std::vector<float> reals(999, 2);
      std::vector<long> integers(999, 1);
      reals[500] = -8, integers[998] = 5;
      float real_sum = 1;
      long integer_sum = 1;
      EXPECT(peak(reals.data(), 999, real_sum), 8);
      EXPECT(peak(integers.data(), 999, integer_sum), 5);
      EXPECT(real_sum, 1988);
      EXPECT(integer_sum, 1003);
    }

    CHECK(lambdas_use_their_captures) {
      double values[500], sum = 0, scale = 3;
      int count = 500;
      auto work = [&, scale](int offset) {
        #pragma acc kernels
        {
          #pragma acc loop independent
          for (int i = 0; i < count; i++) values[i] = scale * i + offset;
          for (int i = 0; i < count; i++) sum += std::max(values[i], 0.0);
        }
      };
      work(1);
      EXPECT_EACH(values, 500, 3 * i + 1);
      EXPECT(sum, 3 * 250 * 499 + 500);
    }

    struct Field {
      int count = 400;
      double values[400], total = 0;
      double &operator[](int i) { return values[i]; }

      void fill() {
        #pragma acc kernels copy(this[:1])
        {
          auto square = [](int i) { return i * i; };
          #pragma acc loop independent
          for (int i = 0; i < count; i++) (*this)[i] = square(i);
          #pragma acc loop independent
          for (int i = 0; i < count; i++) total += values[i] < 100;
        }
      }
    };

    CHECK(members_are_used_on_the_device) {
      Field field;
      field.fill();
      EXPECT_EACH(field, 400, i * i);
      EXPECT(field.total, 10);
    }
    """,
    "-acc -O2 -g",
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_CPP)
def test_cpp(device, check):
    device.check(IN_CPP, check)


LARGE = checks(
    "large.c",
    """
    CHECK(nests_count_in_64_bits) {
      int side = 1300;
      long in_kernels = 0, in_parallel = 0;
      #pragma acc kernels
      for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
          for (int k = 0; k < 2 * side; k++) in_kernels += i == side - 1;
      #pragma acc parallel loop collapse(3) reduction(+:in_parallel)
      for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
          for (int k = 0; k < side; k++) in_parallel += i == side - 1;
      EXPECT(in_kernels, 2 * side * side);
      EXPECT(in_parallel, side * side);
    }
    """,
)


@pytest.mark.devices("nvidia")
@each_check(LARGE)
def test_large(device, check):
    device.check(LARGE, check)
