"""A C or C++ pointer with no clause gets the section that its loops use.

The emulated device can read the host's memory, so the checks count the bytes that moved as well.
"""

import random
import re

import pytest

from support import checks, each_check, shell

PRELUDE = """
    #include <gpuld.h>
    #include <openacc.h>
    #include <string.h>

    static gpuld_counters seen;

    static gpuld_counters moved(void) {
      gpuld_counters before = seen;
      gpuld_counters_read(getenv("GPULD_DEVICE"), &seen);
      before.bytes_to_device = seen.bytes_to_device - before.bytes_to_device;
      before.bytes_to_host = seen.bytes_to_host - before.bytes_to_host;
      return before;
    }

    // In doubles.
    #define EXPECT_MOVED(up, down) \\
      do { \\
        gpuld_counters bytes = moved(); \\
        EXPECT(bytes.bytes_to_device, 8 * (up)); \\
        EXPECT(bytes.bytes_to_host, 8 * (down)); \\
      } while (0)

    __attribute__((noipa)) static double *ramp(int n) {
      double *a = (double *)malloc(n * sizeof *a);
      for (int i = 0; i < n; i++) a[i] = i;
      moved();
      return a;
    }

    __attribute__((noipa)) static int opaque(int value) { return value; }
"""

BOTH = """
    static void saxpy(int n, double a, const double *__restrict x, double *__restrict y) {
      #pragma acc kernels
      for (int i = 0; i < n; i++) y[i] += a * x[i];
    }

    static void shift(int first, int end, const double *from, double *to) {
      #pragma acc parallel loop
      for (int i = first; i < end; i++) to[i] = from[i - 1] + from[i + 1];
    }

    CHECK(kernels_copies_what_it_reads_and_writes) {
      double *x = ramp(5000), *y = ramp(5000);
      saxpy(opaque(4000), 2, x, y);
      EXPECT_MOVED(8000, 4000);
      EXPECT_EACH(y, 5000, i < 4000 ? 3 * i : i);
    }

    CHECK(a_section_may_start_before_or_after_the_pointer) {
      double *from = ramp(1000), *to = ramp(1000);
      shift(opaque(-400), 300, from + 500, to + 500);
      EXPECT_MOVED(702 + 700, 700);
      shift(opaque(900), 950, from, to);
      EXPECT_MOVED(52 + 50, 50);
      EXPECT_EACH(to, 1000, (i >= 100 && i < 800) || (i >= 900 && i < 950) ? 2 * i : i);
    }

    CHECK(a_loop_with_no_iterations_moves_nothing) {
      moved();
      shift(opaque(5), 5, NULL, NULL);
      saxpy(opaque(-3), 2, NULL, NULL);
      EXPECT_MOVED(0, 0);
    }

    CHECK(present_data_stays_on_the_device) {
      double *x = ramp(1000), *y = ramp(1000);
      acc_copyin(y + 10, 980 * sizeof *y);
      moved();
      shift(opaque(10), 990, x, y);
      EXPECT_MOVED(982, 0);
      EXPECT_EACH(y, 1000, i);
      acc_copyout(y + 10, 980 * sizeof *y);
      EXPECT_EACH(y, 1000, i >= 10 && i < 990 ? 2 * i : i);
    }

    CHECK(device_memory_is_used_in_place) {
      double *x = ramp(1000), *y = (double *)acc_malloc(8000);
      shift(opaque(1), 999, x, y);
      EXPECT_MOVED(1000, 0);
      acc_memcpy_from_device(x, y + 1, 998 * sizeof *x);
      EXPECT_EACH(x, 998, 2 * i + 2);
    }

    CHECK(a_clause_on_another_name_decides) {
      double *a = ramp(1000), *alias = a, *out = ramp(1000);
      #pragma acc parallel loop copyin(a[0:1000])
      for (int i = 0; i < 1000; i++) out[i] = alias[i] *= 2;
      EXPECT_MOVED(2000, 1000);
      EXPECT_EACH(a, 1000, i);
      EXPECT_EACH(out, 1000, 2 * i);
    }

    CHECK(pointers_that_overlap_share_one_copy) {
      double *a = ramp(1001), *next = a + opaque(1);
      #pragma acc kernels
      for (int i = 0; i < 1000; i++) next[i] = a[i] + 2;
      EXPECT_EACH(a, 1001, 2 * i);
      EXPECT(moved().bytes_to_host, 8000);
    }

    CHECK(several_launches_share_one_copy) {
      double *__restrict a = ramp(1000), *__restrict b = ramp(1000);
      int n = opaque(1000);
      #pragma acc kernels async(1)
      for (int round = 0; round < 5; round++) {
        for (int i = 0; i < n; i++) b[i] = a[i] + 1;
        for (int i = n - 1; i >= 0; i--) a[i] = b[i];
      }
      #pragma acc wait(1)
      EXPECT_MOVED(2000, 2000);
      EXPECT_EACH(a, 1000, i + 5);
    }

    CHECK(rows_through_a_local_pointer_and_an_index) {
      int n = opaque(30), m = opaque(50);
      double *a = ramp(2000), *b = ramp(2000);
      #pragma acc parallel loop gang
      for (int i = 0; i < n; i++) {
        double *row = a + i * m;
        #pragma acc loop vector
        for (size_t j = 0; j < 40; j++) {
          size_t at = j * n + i;
          b[at] = row[j];
        }
      }
      EXPECT_MOVED(29 * 50 + 40 + 1200, 1200);
      EXPECT_EACH(b, 1200, i % 30 * 50 + i / 30);
    }

    CHECK(both_branches_and_code_after_a_while_loop) {
      double *a = ramp(1000), *b = ramp(1000), *c = ramp(1000);
      #pragma acc parallel loop
      for (int i = 0; i < 1000; i++) {
        int halvings = 0;
        for (double rest = a[i]; rest >= 1; rest /= 2) halvings++;
        c[i] = halvings;
        if (a[i] < 500) b[i] = -1;
        else if (a[i] < 600) b[i] = -2;
        else b[i] = a[i];
      }
      EXPECT_MOVED(3000, 2000);
      EXPECT_EACH(b, 1000, i < 500 ? -1 : i < 600 ? -2 : i);
      EXPECT_EACH(c, 1000, i ? 32 - __builtin_clz(i) : 0);
    }

    CHECK(members_and_fixed_rows_in_serial) {
      struct point { double x, y, z; } *points = (struct point *)ramp(3000);
      double (*rows)[4] = (double (*)[4])ramp(4000);
      #pragma acc serial
      for (int i = 0; i < 1000; i++) points[i].y = rows[i][3];
      EXPECT_MOVED(2998 + 3997, 2998);
      EXPECT_EACH((double *)points, 3000, i % 3 == 1 ? i / 3 * 4 + 3 : i);
    }

    CHECK(a_step_in_a_variable_and_an_unsigned_index) {
      double *a = ramp(1000), *b = ramp(1000);
      unsigned step = opaque(3);
      #pragma acc parallel loop
      for (unsigned i = 1; i < 1000; i += step) b[i] = a[i - 1];
      EXPECT_MOVED(2 * 997, 997);
      EXPECT_EACH(b, 1000, i - (i % 3 == 1));
    }

    CHECK(subscripts_that_wrap_around_find_present_data) {
      double *a = ramp(1000), *b = ramp(1000);
      unsigned back = opaque(-1);
      unsigned long packed = (unsigned long)opaque(500) << 32 | 1;
      acc_copyin(a, 8000), acc_copyin(b, 8000);
      moved();
      #pragma acc parallel loop
      for (unsigned i = 500; i < 1000; i++) b[i] = a[i + back];
      #pragma acc parallel loop
      for (int i = (int)packed; i < (int)(packed >> 32); i++) b[i] = a[i - 1];
      EXPECT_MOVED(0, 0);
      acc_delete(a, 8000), acc_copyout(b, 8000);
      EXPECT_EACH(b, 1000, i - (i > 0));
    }

    CHECK(constants_are_not_copied_back) {
      static const double table[1000] = {1, 2, 3};
      double *y = ramp(1000);
      saxpy(opaque(1000), 1, table, y);
      EXPECT_MOVED(2000, 1000);
      EXPECT_EACH(y, 1000, i < 3 ? 2 * i + 1 : i);
    }
"""

ONLY_C = """
    static void number(int n, int m, double a[n][m]) {
      #pragma acc parallel loop collapse(2)
      for (int i = 1; i < n; i++)
        for (int j = 0; j < m - 1; j++) a[i][j] = -a[i][j];
    }

    CHECK(a_variable_length_array_parameter) {
      double *a = ramp(1200);
      number(opaque(30), opaque(40), (void *)a);
      EXPECT_MOVED(1159, 1159);
      EXPECT_EACH(a, 1200, i >= 40 && i % 40 < 39 ? -i : i);
    }
"""

ONLY_CPP = """
    #include <algorithm>
    #include <complex>

    template <typename T> static void clip(const int &n, T *a, const T *limit) {
      #pragma acc parallel loop
      for (int i = 0; i < n; i++) a[i] = std::min(a[i], limit[n - 1 - i]);
    }

    CHECK(a_template_with_a_reference_for_its_count) {
      double *a = ramp(1000), *limit = ramp(1000);
      clip(opaque(1000), a, limit);
      EXPECT_MOVED(2000, 1000);
      EXPECT_EACH(a, 1000, i < 500 ? i : 999 - i);
    }
"""

IN_C = checks("bounds.c", PRELUDE + BOTH + ONLY_C)
IN_CPP = checks("bounds.cpp", PRELUDE + BOTH + ONLY_CPP)

# Each is the body of `for (int i = 0; i < n; i++)`.
UNKNOWABLE = {
    "a_guarded_neighbour": "a[i] = i > 0 ? a[i - 1] : 0;",
    "a_guarded_store": "if (i < 3) a[i] = 1;",
    "a_skipped_store": "if (i > 3) continue; a[i] = 1;",
    "an_early_exit": "a[i] = 1; if (i == 3) break;",
    "a_loaded_subscript": "a[(int)a[i]] = 1;",
    "a_remainder": "a[i % 7] = 1;",
    "a_square": "a[i * i] = 1;",
    "a_triangle": "for (int j = 0; j < i; j++) a[i - j] = 1;",
    "a_running_subscript": "a[k] = 1; k += 2;",
    "a_subscript_set_under_a_condition": "int j = i; if (i == 3) j = 50; a[j] = 1;",
    "a_subscript_set_after_a_jump": "int j = 50; if (i == 3) goto on; j = i; on: a[j] = 1;",
    "a_subscript_changed_through_its_address": "int j = i, *p = &j; *p += 5; a[j] = 1;",
    "a_pointer_set_under_a_condition": "double *p = a; if (i == 3) p = a + 50; a[i] = p[i];",
    "a_pointer_from_the_last_iteration": "a[i] = i ? *last : 0; last = a + i + 50;",
    "another_pointer_that_may_be_an_alias": "if (a[i] > 3) other[i] = 3;",
    "a_routine_that_gets_the_address": "a[i] = far(&a[i]);",
}
LEFT_ALONE = checks(
    "alone.c",
    PRELUDE
    + """
    #pragma acc routine seq
    static double far(double *p) { return p[50]; }

    CHECK(rows_whose_length_has_changed) {
      int m = opaque(10);
      double (*a)[m] = (void *)ramp(100);
      m = 2;
      #pragma acc serial
      for (int i = 0; i < 10; i++) a[i][0] = -1;
      EXPECT_MOVED(0, 0);
    }
    """
    + "".join(
        f"""
    CHECK({name}) {{
      double *a = ramp(100), *last = NULL, *other = a;
      int n = opaque(10), k = 0;
      #pragma acc serial
      for (int i = 0; i < n; i++) {{ {body} }}
      EXPECT_MOVED(0, 0);
    }}
    """
        for name, body in UNKNOWABLE.items()
    ),
)

SHARED = checks(
    "shared.c",
    PRELUDE
    + """
    #include <dlfcn.h>
    #include <pthread.h>

    static void negate(int first, int end, double *a) {
      #pragma acc parallel loop
      for (int i = first; i < end; i++) a[i] = -a[i];
    }

    void use_page_locked_memory(void) {
      acc_init(acc_device_nvidia);
      void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = acc_get_current_cuda_context();
      int (*enter)(void *) = dlsym(driver, "cuCtxSetCurrent");
      int (*allocate)(double **, size_t, unsigned) = dlsym(driver, "cuMemHostAlloc");
      double *a;
      EXPECT(enter(context) + allocate(&a, 8000, 0), 0);
      memcpy(a, ramp(1000), 8000);
      negate(opaque(0), 1000, a);
      EXPECT_MOVED(0, 0);
      EXPECT_EACH(a, 1000, -i);
    }

    static void *stay_in_a_region(void *data) {
      double *a = data;
      #pragma acc serial
      {
        for (int i = 0; i < 100; i++) a[i] = 1;
        for (volatile int never = 0; !never;) continue;
      }
      return NULL;
    }

    static double *held_by_another_thread(void) {
      double *a = ramp(200);
      pthread_t thread;
      pthread_create(&thread, NULL, stay_in_a_region, a);
      while (!acc_is_present(a, 8)) continue;
      return a;
    }

    void overlap_another_thread(void) { negate(opaque(50), 150, held_by_another_thread()); }

    void point_past_another_thread(void) {
      double *next = held_by_another_thread() + 100;
      #pragma acc host_data use_device(next)
      puts(next ? "translated" : "null");
    }
    """,
)


def random_statements(rng, indices, depth):
    def subscript():
        terms = [f"{rng.choice(['-2', '-1', '1', '3', 'n', 'm'])} * {index}" for index in indices if rng.random() < 0.8]
        return " + ".join([*terms, rng.choice(["0", "1", "-4", "n", "m", "t"])])

    lines = []
    for _ in range(rng.randint(1, 2)):
        kind = rng.random()
        if kind < 0.45 and depth:
            index = f"i{depth}"
            first, limit, step = rng.choice(["0", "2", "-3", "m"]), rng.choice(["n", "m", "n + 4"]), rng.randint(1, 3)
            head = rng.choice([f"{first}; {index} < {limit}; {index} +=", f"{limit}; {index} >= {first}; {index} -="])
            body = random_statements(rng, [*indices, index], depth - 1)
            lines.append(f"for (int {index} = {head} {step}) {{ {body} }}")
        elif kind < 0.52 and depth:
            lines.append(f"if ({subscript()} > 2) {{ {random_statements(rng, indices, depth - 1)} }}")
        elif kind < 0.56 and indices:
            lines.append(f"if ({subscript()} > 2) {rng.choice(['break', 'continue'])};")
        elif kind < 0.66:
            lines.append(f"t = {subscript()};")
        else:
            lines.append(f"AT({subscript()}) += AT({subscript()}) / 4 + 1;")
    return " ".join(lines)


def random_regions(seed, count=120):
    """Each region also runs on the host, where `touch` notes the lowest and the highest subscript."""
    rng, source = random.Random(seed), []
    for number in range(count):
        construct = rng.choice(["serial", "kernels", "parallel num_gangs(1)"])
        body = f"int t = 1; {random_statements(rng, [], 3)}"
        if construct == "kernels":  # which would copy `t` between launches, and add to the bytes
            body = re.sub(r"(?<!int) t = [^;]*;", " ;", body)
        source.append(f"""
    static void host{number}(int n, int m) {{ {body.replace("AT(", "*touch(")} }}
    static void device{number}(int n, int m, double *p) {{
      #pragma acc {construct}
      {{ {body} }}
    }}""")
    pairs = "".join(f"{{host{number}, device{number}}}, " for number in range(count))
    return f"""{PRELUDE}
    enum {{ SIZE = 1 << 16 }};
    #define AT(subscript) p[subscript]
    static double *wanted;
    static int low, high;

    static double *touch(int at) {{
      low = at < low ? at : low;
      high = at > high ? at : high;
      return wanted + SIZE / 2 + at;
    }}
    {"".join(source)}
    static const struct {{ void (*host)(int, int), (*device)(int, int, double *); }} regions[] = {{{pairs}}};

    CHECK(a_section_is_exactly_what_is_used_or_is_not_inferred) {{
      int inferred = 0;
      for (int run = 0; run < 3 * {count}; run++) {{
        int n = (int[]){{7, 0, 5}}[run % 3], m = (int[]){{3, 4, -2}}[run % 3];
        wanted = ramp(SIZE), low = SIZE, high = -SIZE;
        double *got = ramp(SIZE);
        regions[run / 3].host(n, m);
        gpuld_function guarded;
        EXPECT(gpuld_guard((gpuld_function)regions[run / 3].device, &guarded) == NULL, 1);
        ((void (*)(int, int, double *))guarded)(n, m, got + SIZE / 2);
        long bytes = moved().bytes_to_device;
        gpuld_error *refusal = gpuld_guard_take_error();
        EXPECT(refusal ? low <= high && !bytes : !memcmp(got, wanted, SIZE * sizeof *got), 1);
        gpuld_error_free(refusal);
        inferred += bytes == 8 * (high - low + 1);
        EXPECT(bytes, bytes ? 8 * (high - low + 1) : 0);
        free(got), free(wanted);
      }}
      EXPECT(inferred > {count}, 1);
    }}
    """


RANDOM = checks("random.c", random_regions(0), "-acc -O1 -w")


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_CPP)
def test_cpp(device, check):
    device.check(IN_CPP, check)


@pytest.mark.devices("emulated")
@each_check(LEFT_ALONE)
def test_a_pointer_with_uncertain_bounds_is_left_alone(device, check):
    device.check(LEFT_ALONE, check)


@pytest.mark.devices("emulated")
@each_check(RANDOM)
def test_random_regions(device, check):
    device.check(RANDOM, check)


@pytest.mark.devices("nvidia")
def test_page_locked_memory_is_used_in_place(device):
    device.python(SHARED, f"load({SHARED.target!r}).use_page_locked_memory()")


@pytest.mark.devices("emulated")
def test_a_section_that_another_thread_holds_in_part_is_refused(device):
    assert "`a` is only partly present" in device.refused(SHARED, f"load({SHARED.target!r}).overlap_another_thread()")


@pytest.mark.devices("emulated")
def test_no_other_pointer_is_translated_into_an_inferred_section(device):
    assert "`next` is not present" in device.refused(SHARED, f"load({SHARED.target!r}).point_past_another_thread()")


def test_minfo_names_the_inferred_sections(tmp_path):
    (tmp_path / "add.c").write_text(
        "void add(int n, float *x, float *y) {\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++) y[i] += x[i];\n}"
    )
    report = shell("gpuld-cc -acc -Minfo=accel -c add.c", tmp_path).stderr
    assert re.findall(r"implicit (\w+\(\w+\))", report) == ["copy(y)", "copyin(x)"]
