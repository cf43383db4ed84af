"""What OpenMP's target regions compute, as nests of loops and as teams."""

from support import Project, checks, each_check

LOOPS = checks(
    "loops.c",
    r"""
    #include <limits.h>
    #include <math.h>
    #define LOOP _Pragma("omp target teams distribute parallel for")
    enum { N = 100003 };
    static double a[N];

    CHECK(every_iteration_runs_once) {
      double step = 0.5;
      for (int i = 0; i < N; i++) a[i] = i;
      LOOP for (int i = 0; i < N; i++) a[i] += step;
    #pragma omp target teams distribute parallel for simd
      for (long i = N - 1; i >= 0; i--) a[i] += step;
      EXPECT_EACH(a, N, i + 1);
    }

    CHECK(narrow_and_unsigned_indices) {
      volatile unsigned three = 3;
      unsigned down = three;
      for (int i = 0; i < N; i++) a[i] = 0;
      LOOP for (short i = -100; i < 100; i++) a[i + 100] += 1;
      LOOP for (unsigned char i = 199; i > 0; i -= 1) a[i] += 2;
      LOOP for (unsigned i = 198; i > 2; i -= down) a[i] += 4;
      LOOP for (unsigned i = UINT_MAX - 210; i < UINT_MAX - 10; i += 2) a[i - (UINT_MAX - 210)] += 8;
      EXPECT_EACH(a, 200, 1 + 2 * (i > 0) + 4 * (i > 0 && i % 3 == 0) + 8 * (i % 2 == 0));
      EXPECT(a[200], 0);
    }

    CHECK(tuning_clauses_change_no_result) {
      volatile int chosen = 5000;
      int n = chosen;
      for (int i = 0; i < n; i++) a[i] = i;
    #pragma omp target teams distribute parallel for num_teams(n / 2500) thread_limit(128) dist_schedule(static, 64) \
        schedule(dynamic, n)
      for (int i = 0; i < n; i++) a[i] += 1;
    #pragma omp target teams loop
      for (int i = 0; i < n; i++) a[i] *= 2;
      EXPECT_EACH(a, n, 2 * i + 2);
    }

    CHECK(one_team_of_one_thread_keeps_the_order) {
      a[0] = 0;
    #pragma omp target teams distribute parallel for num_teams(1) thread_limit(1)
      for (int i = 1; i < 500; i++) a[i] = a[i - 1] + 1;
      EXPECT(a[499], 499);
    }

    CHECK(empty_loop) {
      volatile int none = 0;
      int n = none, sum = 7;
    #pragma omp target teams distribute parallel for reduction(+ : sum)
      for (int i = 0; i < n; i++) sum += 1;
      EXPECT(sum, 7);
    }

    CHECK(collapse_and_lastprivate) {
      volatile int chosen = 301;
      int rows = chosen, last = -1, row, column;
    #pragma omp target teams distribute parallel for simd collapse(2) lastprivate(last, row, column)
      for (row = 0; row < rows; row++)
        for (column = 0; column < 33; column++) a[row * 33 + column] = last = row - column;
      EXPECT_EACH(a, rows * 33, i / 33 - i % 33);
      EXPECT(last, 300 - 32);
      EXPECT(row * 100 + column, 30133);
    }

    CHECK(collapsed_reductions) {
      long sum = 1;
    #pragma omp target teams loop collapse(2) reduction(+ : sum)
      for (int i = 0; i < 700; i++)
        for (int j = 0; j < 90; j++) sum += i * j;
    #pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
      for (short i = 0; i < 100; i++)
        for (short j = 0; j < 100; j++) sum += 1;
      EXPECT(sum, 1 + 244650L * 4005 + 10000);
    }

    CHECK(reductions_start_from_the_variable) {
      double sum = 0.5, least = 3;
      float most = -1;
      long product = 3;
      unsigned bits = 1u << 31;
    #pragma omp target teams distribute parallel for simd reduction(+ : sum) reduction(min : least) \
        reduction(max : most) reduction(* : product) reduction(| : bits)
      for (int i = 0; i < N; i++) {
        sum += i;
        least = fmin(least, i - 5);
        most = most > i ? most : i;
        product *= i % 10000 == 1 ? 2 : 1;
        bits |= 1u << i % 7;
      }
      EXPECT(sum, 0.5 + N * (N - 1.0) / 2);
      EXPECT(least, -5);
      EXPECT(most, N - 1);
      EXPECT(product, 3 << 11);
      EXPECT(bits, (1u << 31) + 127);
    }

    CHECK(array_and_logical_reductions) {
      int counts[3] = {1, 1, 1}, all = 1;
    #pragma omp target teams distribute parallel for reduction(+ : counts[:3]) reduction(&& : all) num_teams(4)
      for (int i = 0; i < 3000; i++) {
        counts[i % 3]++;
        all = all && i != 2999;
      }
      EXPECT_EACH(counts, 3, 1001);
      EXPECT(all, 0);
    }

    #pragma omp declare target
    __attribute__((noipa)) void add(int *total, int part) {
    #pragma omp atomic
      *total += part;
    }
    #pragma omp end declare target

    CHECK(atomics_on_shared_and_private_variables) {
      int total = 0;
    #pragma omp target teams distribute parallel for map(total)
      for (int i = 0; i < 5000; i++) {
        int own = 1;
        add(&own, 2);
        add(&total, own);
      }
      EXPECT(total, 15000);
    }

    CHECK(atomic_in_a_simd_loop) {
      int count = 0;
    #pragma omp target teams distribute parallel for simd map(count)
      for (int i = 0; i < 1000; i++)
    #pragma omp atomic
        count += 2;
      EXPECT(count, 2000);
    }

    CHECK(firstprivate_is_a_copy) {
      struct { double x[3]; } small = {{1, 2, 3}};
      double large[300] = {[299] = 4}, sum = 0;
    #pragma omp target firstprivate(small, large) map(sum)
      {
        small.x[2] += large[299]++;
        sum = small.x[2] + large[299];
      }
      EXPECT(sum, 12);
      EXPECT(small.x[2] + large[299], 7);
    }
    """,
    "-mp=gpu -O2 -lm",
)

TEAMS = checks(
    "teams.c",
    r"""
    #include <omp.h>
    #include <string.h>

    CHECK(region_knows_its_device) {
      int initial = -1, number = -1, inner = 0;
    #pragma omp target map(initial, number, inner)
      {
        initial = omp_is_initial_device();
        number = omp_get_device_num();
    #pragma omp parallel num_threads(2) reduction(+ : inner)
        inner += omp_is_initial_device();
      }
      EXPECT(initial + inner, 0);
      EXPECT(number, omp_get_default_device());
      EXPECT(omp_is_initial_device(), 1);
      EXPECT(omp_get_device_num(), omp_get_initial_device());
    }

    CHECK(clauses_set_teams_and_threads) {
      int seen[5][3] = {0}, teams = 0;
    #pragma omp target teams num_teams(5) thread_limit(3) map(seen, teams)
    #pragma omp parallel num_threads(8)
      {
        seen[omp_get_team_num()][omp_get_thread_num()] += 1;
        teams = omp_get_num_teams();
      }
      EXPECT(teams, 5);
      EXPECT_EACH(seen[0], 3, 1);
      EXPECT_EACH(seen[4], 3, 1);
    }

    CHECK(more_teams_than_the_gpu_holds) {
      static int seen[20000];
    #pragma omp target teams num_teams(20000) thread_limit(1) map(seen)
      seen[omp_get_team_num()] += 1;
      EXPECT_EACH(seen, 20000, 1);
    }

    CHECK(team_shares_its_variables) {
      int sums[40];
    #pragma omp target teams distribute map(from : sums)
      for (int team = 0; team < 40; team++) {
        int row[64], sum = 0;
    #pragma omp parallel for
        for (int i = 0; i < 64; i++) row[i] = team + i;
    #pragma omp parallel for schedule(dynamic) reduction(+ : sum) num_threads(3)
        for (int i = 0; i < 64; i++) sum += row[63 - i];
        sums[team] = sum;
      }
      EXPECT_EACH(sums, 40, 64 * i + 2016);
    }

    CHECK(barriers_critical_sections_and_tasks) {
      int arrived = 0, late = 0, tasks = 0;
    #pragma omp target parallel num_threads(4) map(arrived, late, tasks)
      {
    #pragma omp critical
        arrived++;
    #pragma omp barrier
    #pragma omp atomic
        late += arrived != omp_get_num_threads();
    #pragma omp single nowait
        for (int i = 0; i < 10; i++)
    #pragma omp task
    #pragma omp atomic
          tasks += 1 + omp_is_initial_device();
      }
      EXPECT(arrived, 4);
      EXPECT(late, 0);
      EXPECT(tasks, 10);
    }

    #pragma omp declare target
    __attribute__((noipa)) int sum_of_ones(char *bytes, int n) {
      int sum = 0;
      memset(bytes, 1, n);
      for (int i = 0; i < n; i++) sum += bytes[i];
      return sum;
    }
    __attribute__((noipa)) int on_a_growing_stack(int n) {
      char bytes[n];
      return sum_of_ones(bytes, n);
    }
    int in_a_team(void) { return omp_get_num_threads() > 0; }
    #pragma omp end declare target

    CHECK(large_and_growing_frames) {
      int wrong = 0;
    #pragma omp target teams distribute parallel for reduction(+ : wrong)
      for (int i = 0; i < 16; i++) {
        char bytes[200000];
        wrong += sum_of_ones(bytes, sizeof bytes) != sizeof bytes;
      }
    #pragma omp target teams distribute parallel for reduction(+ : wrong)
      for (int i = 1; i < 64; i++) wrong += on_a_growing_stack(100 * i) != 100 * i || !in_a_team();
      EXPECT(wrong, 0);
    }

    CHECK(simd_lanes_have_room_for_variables_and_calls) {
      int sums[64];
    #pragma omp target map(from : sums)
    #pragma omp simd
      for (int i = 0; i < 64; i++) {
        char bytes[600];
        sums[i] = sum_of_ones(bytes, 500 + i) + on_a_growing_stack(400);
      }
      EXPECT_EACH(sums, 64, 900 + i);
    }

    CHECK(false_if_runs_on_the_host) {
      int initial = 0, array[2] = {1, 2}, teams = 0;
    #pragma omp target teams if(0) num_teams(3) firstprivate(array) reduction(+ : teams) map(initial)
      {
    #pragma omp parallel num_threads(1)
        initial = omp_is_initial_device();
        teams += array[0]++;
      }
      EXPECT(initial, 1);
      EXPECT(teams, 3);
      EXPECT(array[0], 1);
    }
    """,
    "-mp=gpu -O2",
)

CLASSES = checks(
    "classes.cpp",
    r"""
    #include <complex>
    #include <vector>

    template <typename T> struct Column {
      T *data;
      int size;
      T scale = 2;

      T at(int i) const { return scale * data[i]; }
      T total() {
        T sum = 0;
    #pragma omp target teams distribute parallel for reduction(+ : sum) map(to : this[:1], data[:size])
        for (int i = 0; i < size; i++) sum += at(i);
        return sum;
      }
    };

    CHECK(members_of_a_template) {
      std::vector<double> values(100, 1.5);
      Column<double> column{values.data(), 100};
      EXPECT(column.total(), 300);
    }

    CHECK(lambdas_and_references) {
      int values[50] = {}, offset = 3, &alias = offset;
      auto square = [](int i) { return std::norm(std::complex<double>(i, 0)); };
    #pragma omp target teams distribute parallel for map(values)
      for (int i = 0; i < 50; i++) values[i] = square(i) + alias;
      EXPECT_EACH(values, 50, i * i + 3);
    }
    """,
    "-mp=gpu -O2",
)


SCRATCH = Project(
    {
        "ask.c": """
        #include <omp.h>
        #pragma omp declare target
        int place(void) { return omp_get_team_num() * 1024 + omp_get_thread_num(); }
        #pragma omp end declare target
        """,
        "main.c": r"""
        #include <stdio.h>
        #pragma omp declare target
        int place(void);
        #pragma omp end declare target
        #define SHOW(directive, wrong)                               \
          _Pragma(#directive) for (int i = 0; i < 64; i++) a[i] = place(); \
          count = 0;                                                 \
          for (int i = 0; i < 64; i++) count += wrong;               \
          printf("%d ", count);
        int main(void) {
          int a[64], count;
          SHOW(omp target parallel for, a[i] >= 1024)
          SHOW(omp target parallel for num_threads(4) schedule(static, 1), a[i] != i % 4)
          SHOW(omp target teams distribute parallel for dist_schedule(static, 32), a[i] / 1024 != a[i & 32] / 1024)
          SHOW(omp target teams distribute parallel for num_threads(4) schedule(static, 1), a[i] % 1024 != i % 4)
        }
        """,
        "limit.c": """
        #pragma omp declare target
        int place(void);
        #pragma omp end declare target
        int main(void) {
          int within = 0;
        #pragma omp target teams loop bind(teams) thread_limit(8) reduction(+ : within)
          for (int block = 0; block < 4; block++)
        #pragma omp loop bind(parallel) reduction(+ : within)
            for (int i = 0; i < 32; i++) within += place() % 1024 < 8;
          return within != 128;
        }
        """,
        "count.c": """
        #include <omp.h>
        #pragma omp declare target
        int place(void);
        #pragma omp end declare target
        int main(void) {
          int teams = 0, last = 0;
        #pragma omp target teams reduction(max : teams)
          teams = omp_get_num_teams();
        #pragma omp target teams distribute parallel for reduction(max : last)
          for (int i = 0; i < 20000; i++) last = place() > last ? place() : last;
          return last / 1024 >= teams;
        }
        """,
    },
    "for name in main limit count; do gpuld-cc -mp=gpu -O2 ask.c $name.c -o $name || exit; done",
)


def test_another_files_function_finds_the_team_and_thread_that_the_source_promises(device):
    assert device.run(SCRATCH, "./main").stdout == "0 0 0 0 "
    device.run(SCRATCH, "./limit")
    device.run(SCRATCH, "./count")


@each_check(LOOPS)
def test_loops(device, check):
    device.check(LOOPS, check)


@each_check(TEAMS)
def test_teams(device, check):
    device.check(TEAMS, check)


@each_check(CLASSES)
def test_classes(device, check):
    device.check(CLASSES, check)


def test_combined_loop_is_sized_by_its_trip_count(fake):
    script = """
        run_checks("libloops.so", ["narrow_and_unsigned_indices", "every_iteration_runs_once"], ignore_values=True)
        threads = [launch.grid[0] * launch.block[0] * launch.block[1] for launch in Driver().launches()]
        assert 200 <= threads[0] <= 256 and 25000 < threads[4] < 101000, threads
    """
    fake.python(LOOPS, script)


def test_only_clauses_that_could_show_limit_the_threads(fake):
    script = """
        rules = ["tuning_clauses_change_no_result", "one_team_of_one_thread_keeps_the_order"]
        run_checks("libloops.so", rules, ignore_values=True)
        threads = [launch.grid[0] * launch.block[0] * launch.block[1] for launch in Driver().launches()]
        assert min(threads[:2]) >= 1250 and threads[1] <= 5120 and threads[2] == 1, threads
    """
    fake.python(LOOPS, script)


def test_stacks_are_reused_and_the_context_is_never_synchronised(fake):
    script = """
        def launch():
            run_checks("libteams.so", ["clauses_set_teams_and_threads"], ignore_values=True)
            return Driver().calls("cuMemAlloc")
        first = launch()
        assert first > 0
        expect([launch(), launch()], [first, first])
        expect((Driver().launches()[0].grid, Driver().launches()[0].block), ([5, 1, 1], [32, 1, 1]))
        expect(Driver().calls("cuCtxSynchronize"), 0)
    """
    fake.python(TEAMS, script)
