"""What only newer releases of GCC accept. scripts/check-gcc runs these under any."""

import re

import pytest

from support import PREFIX, checks, each_check, library, shell
from support.projects import DRIVERS

RELEASE = int(shell("gpuld-cc -dumpversion", PREFIX).stdout.split(".")[0])
since_14 = pytest.mark.skipif(RELEASE < 14, reason="needs GCC 14")

ADDITIONS = checks(
    "additions.c",
    r"""
    #include <omp.h>
    #define DEVICE omp_get_default_device()

    CHECK(present_modifier_uses_the_device_copy) {
      int x = 1;
    #pragma omp target enter data map(to : x)
      x = 2;
    #pragma omp target map(present, tofrom : x)
      x *= 10;
      EXPECT(x, 2);
    #pragma omp target update from(present : x)
      EXPECT(x, 10);
      x = 3;
    #pragma omp target map(always, present, tofrom : x)
      x *= 10;
      EXPECT(x, 30);
      x = 4;
    #pragma omp target exit data map(always, present, from : x)
      EXPECT(x, 30);
      EXPECT(omp_target_is_present(&x, DEVICE), 0);
    }

    CHECK(members_are_mapped_under_a_variable_index) {
      struct { int unused, value; } pairs[4] = {{0}};
      volatile int chosen = 2;
      int i = chosen;
      pairs[i].value = 5;
    #pragma omp target map(pairs[i].value)
      pairs[i].value += 2;
      EXPECT(pairs[2].value, 7);
    }

    CHECK(a_region_without_teams_runs_once) {
      int runs = 0;
    #pragma omp target map(runs)
    #pragma omp atomic
      runs++;
      EXPECT(runs, 1);
    }

    CHECK(low_latency_allocator_gives_usable_memory) {
      int sum = 0;
    #pragma omp target map(sum)
      {
        volatile int *numbers = omp_alloc(64 * sizeof(int), omp_pteam_mem_alloc);
        for (int i = 0; i < 64; i++)
          numbers[i] = i;
        for (int i = 0; i < 64; i++)
          sum += numbers[i];
        omp_free((void *)numbers, omp_pteam_mem_alloc);
      }
      EXPECT(sum, 2016);
    }

    CHECK(initial_device_constant_is_the_host) {
      int on_host = 0, usual = DEVICE;
    #pragma omp target map(on_host) device(omp_initial_device)
      on_host = omp_is_initial_device();
      EXPECT(on_host, 1);
      omp_set_default_device(omp_initial_device);
    #pragma omp target map(on_host)
      on_host += omp_is_initial_device();
      EXPECT(on_host, 2);
      EXPECT(omp_target_is_accessible(&usual, sizeof usual, DEVICE), 1);
      omp_set_default_device(usual);
      EXPECT(omp_target_is_accessible(&usual, sizeof usual, DEVICE), 0);
    }

    CHECK(asynchronous_copies_follow_their_dependences) {
      int source = 0, result = 0, *memory = omp_target_alloc(sizeof source, DEVICE);
      size_t one = 1, zero = 0;
      omp_depend_t reads_source;
    #pragma omp depobj(reads_source) depend(in : source)
    #pragma omp parallel num_threads(1)
      {
    #pragma omp task depend(out : source) shared(source)
        source = 9;
        EXPECT(omp_target_memcpy_async(memory, &source, sizeof source, 0, 0, DEVICE, omp_initial_device, 1,
                                       &reads_source), 0);
    #pragma omp taskwait
      }
      EXPECT(omp_target_memcpy_rect_async(&result, memory, sizeof result, 1, &one, &zero, &zero, &one, &one,
                                          omp_initial_device, DEVICE, 0, 0), 0);
    #pragma omp taskwait
      EXPECT(result, 9);
      omp_target_free(memory, DEVICE);
    }
    """,
    "-mp=gpu -O2",
)


@since_14
@each_check(ADDITIONS)
def test_additions(device, check):
    device.check(ADDITIONS, check)


FORTRAN = checks(
    "initial.f90",
    """
    subroutine check_initial_device_constant_is_the_host() bind(c)
      use checks
      use iso_c_binding
      use omp_lib
      integer, target :: x
      call omp_set_default_device(omp_initial_device)
      call expect(omp_get_default_device(), omp_get_initial_device())
      call omp_set_default_device(0)
      call expect(omp_get_default_device(), 0)
      call expect(omp_target_is_present(c_loc(x), omp_initial_device), 1)
    end subroutine
    """,
    "-mp=gpu -O2",
)


@since_14
@each_check(FORTRAN)
def test_fortran(device, check):
    device.check(FORTRAN, check)


DIRECTIVES = {
    "region": "target map(present, to : absent)\nabsent++;",
    "always": "target map(always, present, to : absent)\nabsent++;",
    "update": "target update to(present : absent)",
    "leave": "target exit data map(always, present, from : absent)",
}
ABSENT = library(
    "absent.c",
    "int absent;\n" + "".join(f"void {name}(void) {{\n#pragma omp {text}\n}}\n" for name, text in DIRECTIVES.items()),
    "-mp=gpu -O2",
)


@since_14
@pytest.mark.parametrize("function", DIRECTIVES)
def test_present_modifier_refuses_absent_data(device, function):
    assert "`absent` is not present" in device.refused(ABSENT, f"load('libabsent.so').{function}()")


TRANSFORMED = "void f(int *a) {{\n#pragma omp target {}\n#pragma omp {}\nfor (int i = 0; i < 9; i++) a[i]++;\n}}"


@pytest.mark.parametrize(
    ("release", "text", "name"),
    [
        (13, "#pragma omp requires unified_shared_memory", "unified_shared_memory"),
        (13, "#pragma omp requires reverse_offload", "reverse_offload"),
        (14, "#pragma omp declare target enter(one) indirect", "indirect"),
        (15, "#pragma omp requires self_maps", "self_maps"),
        (15, "void f(omp_interop_t o) {\n#pragma omp interop use(o)\n}", "interop"),
        (16, "void f(int **p) {\n#pragma omp target update to(iterator(i = 0 : 2) : p[i][0 : 1])\n}", "iterator"),
        (15, TRANSFORMED.format("teams distribute parallel for", "tile sizes(4)"), "tile"),
        (15, TRANSFORMED.format("teams loop", "unroll partial(4)"), "unroll"),
    ],
)
def test_what_the_runtime_cannot_do_is_refused(tmp_path, release, text, name):
    if release > RELEASE:
        pytest.skip(f"needs GCC {release}")
    (tmp_path / "a.c").write_text(f"#include <omp.h>\nint one(void) {{ return 1; }}\n{text}\n")
    done = shell("gpuld-cc -mp=gpu -c a.c", tmp_path, check=False)
    assert done.returncode
    assert re.search(f"gpuld does not support .*{name}", done.stderr)


MAPPERS = """\
struct span { int count, *data; };
struct named { int count, *data; };
struct local { int count, *data; };
struct outer { struct span inner; };
#pragma omp declare mapper(struct span s) map(s, s.data[0 : s.count])
#pragma omp declare mapper(deep : struct named s) map(s, s.data[0 : s.count])
void f(struct span s, struct span *p, struct named n, struct local l, struct outer o) {
  struct span several[2];
#pragma omp declare mapper(struct local s) map(s, s.data[0 : s.count])
#pragma omp target enter data map(to : s) // refused
#pragma omp target enter data map(to : l) // refused
#pragma omp target enter data map(mapper(deep), to : n) // refused
#pragma omp target enter data map(to : s.count, s.data, s.data[0 : s.count])
#pragma omp target update from(o) // refused
#pragma omp target exit data map(from : *p) // refused
#pragma omp target data map(p[0 : 2]) // refused
  ;
#pragma omp target map(several) // refused
  several[0].data[0]++;
#pragma omp target // refused
  o.inner.data[0]++;
#pragma omp target map(o.inner) map(mapper(deep), tofrom : n)
  o.inner.data[0] = s.data[0] + l.data[0] + n.data[0];
}
"""


@pytest.mark.skipif(RELEASE < 16, reason="needs GCC 16")
@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_a_mapper_that_gcc_would_drop_is_refused(tmp_path, suffix):
    (tmp_path / f"a{suffix}").write_text(MAPPERS)
    said = shell(f"{DRIVERS[suffix]} -mp=gpu -c a{suffix}", tmp_path, check=False).stderr
    lines = re.findall(r":(\d+):\d+: error: gpuld does not support the .declare mapper", said)
    assert lines == [str(n) for n, line in enumerate(MAPPERS.splitlines(), 1) if line.endswith("refused")], said


@pytest.mark.parametrize(
    ("release", "suffix", "text"),
    [
        (13, "c", "int x;\n#pragma omp declare target enter(x)"),
        (14, "c", "void f(int x) {\n#pragma omp target map(present, to : x)\nx++;\n}"),
        (15, "c", "void f(void) {\n#pragma omp metadirective otherwise(target)\n;\n}"),
        (15, "f90", "module m\ncontains\nsubroutine s\n!$omp unroll\ndo i = 1, 2\nend do\nend\nend\nuse m\nend"),
        (16, "c", "struct s { int x; };\n#pragma omp declare mapper(struct s v) map(v.x)"),
    ],
)
def test_an_older_parser_names_the_release_that_works(tmp_path, release, suffix, text):
    (tmp_path / f"a.{suffix}").write_text(text + "\n")
    done = shell(f"{DRIVERS['.' + suffix]} -acc -mp=gpu -c a.{suffix}", tmp_path, check=False)
    named = re.findall(rf"a.{suffix}:\d+:.* needs GCC (\d+) or later", done.stderr)
    assert (done.returncode, named) == ((1, [str(release)]) if release > RELEASE else (0, [])), done.stderr
