"""A library's kernels are compiled in parts, which share the variables and the state of its image."""

import os

import pytest

from support import Project, driver_with_no_compiler, shell

SHARED = """
#include <stdlib.h>
extern double table[4], *cursor, last, huge[1 << 25];
#pragma acc declare copyin(table) create(cursor, last, huge)
#pragma acc routine seq
double counted(void);
"""
PARTS = Project(
    {
        "shared.h": SHARED,
        "base.c": """
            #include "shared.h"
            double table[4] = {1, 2, 3, 4}, *cursor, last, huge[1 << 25];
            static double count = 10;
            #pragma acc declare copyin(count)
            double counted(void) { return ++count; }
            """,
        "first.c": """
            #include <openacc.h>
            #include "shared.h"
            void *stream(void) { return acc_get_cuda_stream(1); }
            double first(void) {
              double seen;
              #pragma acc serial copyout(seen)
              {
                seen = table[3] + counted() + EDIT;
                huge[(1 << 25) - 1] = 100;
                *(cursor = malloc(sizeof *cursor)) = 1000;
              }
              return seen;
            }
            """,
        "second.c": """
            #include "shared.h"
            void second(void) {
              #pragma acc serial async(1)
              last = counted() + huge[(1 << 25) - 1] + *cursor;
            }
            double result(void) {
              #pragma acc update self(last) wait(1)
              return last;
            }
            """,
        "third.c": """
            double third(double x) {
              #pragma acc serial copy(x)
              x = 1 / x;
              return x;
            }
            """,
        "pointed.c": """
            #include "shared.h"
            double pointed(void) {
              double seen = 0;
              #pragma acc serial copy(seen)
              {
                double (*volatile function)(void) = counted;
                seen = function();
              }
              return seen;
            }
            """,
        "eager.c": """
            double first(void);
            __attribute__((constructor)) static void begin(void) { first(); }
            """,
    },
    """
    gpuld-cc -acc -O2 -fPIC -c -DEDIT=0 base.c first.c second.c third.c pointed.c
    gpuld-cc -acc -O2 -fPIC -c -DEDIT=1 first.c -o edited.o
    gpuld-cc -acc -shared base.o first.o second.o third.o -o whole.so
    gpuld-cc -acc -shared third.o second.o edited.o base.o -o edited.so
    gpuld-cc -acc -shared base.o first.o second.o third.o pointed.o -o pointed.so
    gcc -fPIC -shared eager.c ./whole.so -o eager.so
    rm *.o
    """,
)
START = "work, cuda = load('whole.so'), Driver()\n"
RUN_ALL = "work = load({!r}); work.first(), work.second(), work.third(4.0); print(Driver().compiles())"
ALONE = {"GPULD_DISABLE": "compiling-ahead"}


@pytest.mark.devices("fake", "checked", "nvidia")
@pytest.mark.parametrize("name", ["whole.so", "pointed.so"])
def test_parts_share_variables_and_the_heap(device, name):
    script = f"""
        work = load({name!r})
        values = [work.first()]
        work.second()
        values += [work.result(), work.third(4.0)]
        if {name == "pointed.so"}:
            values.append(work.pointed())
        if {device.name != "fake"}:
            expect(values, [4 + 11, 12 + 100 + 1000, 0.25, 13][: len(values)])
        """
    device.python(PARTS, script, FAKE_CUDA_MEMORY="400M")  # which holds `huge` once


@pytest.mark.devices("fake", "nvidia")
def test_a_part_is_loaded_while_its_stream_is_being_captured(device):
    script = f"""
work.first()
stream, graph, runnable = ctypes.c_void_p(address(work.stream)), ctypes.c_void_p(), ctypes.c_void_p()
expect(cuda.cuStreamBeginCapture_v2(stream, 0), 0)
work.second()
expect(cuda.cuStreamEndCapture(stream, ctypes.byref(graph)), 0)
if {device.name == "nvidia"}:
    expect(cuda.cuGraphInstantiateWithFlags(ctypes.byref(runnable), graph, ctypes.c_uint64(0)), 0)
    expect([cuda.cuGraphLaunch(runnable, stream) for _ in range(2)], [0, 0])
    expect(work.result(), 13 + 100 + 1000)
"""
    device.python(PARTS, START + script, **ALONE)


def test_a_part_is_compiled_and_loaded_at_its_first_launch_and_goes_with_its_library(fake):
    script = """
for launch, modules in [(work.first, 2), (work.first, 2), (work.second, 3)]:
    launch(), expect((cuda.compiles(), cuda.alive("library")), (modules, modules))
expect(cuda.calls("cuLinkCreate"), 0)
unload(work), expect(cuda.alive("library"), 0)
"""
    fake.python(PARTS, START + script, **ALONE)


def test_after_an_edit_and_in_another_order_only_one_part_is_compiled(fake):
    compiles = [fake.python(PARTS, RUN_ALL.format(name), **ALONE).stdout for name in ("whole.so", "edited.so")]
    assert compiles == ["4\n", "1\n"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("ranks", "is_ahead"), [(1, True), (os.cpu_count(), False)])
def test_spare_cores_compile_the_next_parts_and_are_joined(fake, ranks, is_ahead):
    script = f"""
work.first()
before = cuda.compiles()
expect((len(os.listdir("/proc/self/task")), cuda.alive("library")), (1, 2))
work.second()
expect((before > 2, cuda.compiles() == before), ({is_ahead}, {is_ahead}))
"""
    fake.python(PARTS, START + script, OMPI_COMM_WORLD_LOCAL_SIZE=ranks)


@pytest.mark.devices("fake", "nvidia")
def test_a_constructor_may_wait_for_the_compiling_threads(device):
    device.python(PARTS, f"load('eager.so'); assert load('whole.so').first() == 4 + 12 or {device.name == 'fake'}")


def test_ldd_fills_the_cache_with_every_part(fake):
    shell("gpuld ldd --link --arch sm_90 whole.so", PARTS.build())
    assert fake.python(PARTS, RUN_ALL.format("whole.so")).stdout == "0\n"


def test_a_driver_that_exports_no_compiler_links_each_part(fake, tmp_path):
    script = RUN_ALL.format("whole.so") + "; expect(Driver().calls('cuLinkComplete'), 4)"
    fake.python(PARTS, script, **driver_with_no_compiler(tmp_path))


def test_only_a_heavy_kernel_that_prefetches_streams_its_data(tmp_path):
    source = """
        void work(int n, double *a) {
          #pragma acc parallel loop copy(a[:n * n])
          for (int i = 0; i < n; i++)
            for (int k = 1; k < n; k++) {
              double x = a[(k - 1) * n + i];
              %s
              a[k * n + i] = x;
            }
        }
        """
    for name, steps in ("light", 8), ("heavy", 80):
        (tmp_path / f"{name}.c").write_text(source % ("x = k / (__builtin_exp(x) + 1);" * steps))
        link = f"gpuld-cc -acc -shared {name}.c -lm -o {name}.so; gpuld ldd --link --arch sm_80 ./{name}.so"
        shell(link, tmp_path, GPULD_CACHE_DIR=str(tmp_path / name))
        images = b"".join(image.read_bytes() for image in (tmp_path / name).glob("*.image"))
        assert (b"-dlcm cs" in images) == (name == "heavy")
