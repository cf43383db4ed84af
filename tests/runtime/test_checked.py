"""The `checked` device itself. Its reports are shown by the programs in tests/programs/faults."""

import shutil

import pytest

from support import PREFIX, Project, library

pytestmark = pytest.mark.devices("checked")

SOURCE = """
    #include <math.h>
    #include <stdlib.h>
    double total(int n) {
      double sum = 0;
    #pragma acc parallel loop reduction(+:sum)
      for (int i = 0; i < n; i++) sum += exp(0.0 * i) * i;
      return sum;
    }
    double first_to_come(void) {
      int next = 0, order[1000];
    #pragma acc parallel loop gang vector copy(next) copyout(order)
      for (int i = 0; i < 1000; i++) {
        int turn;
    #pragma acc atomic capture
        turn = next++;
        order[turn] = i;
      }
      return order[0] * 1000 + order[1];
    }
    double new_memory(void) {
      double fresh[4], seen[3];
    #pragma acc parallel num_gangs(1) create(fresh) copyout(seen)
      {
        double shared[64], *block = malloc(8);
    #pragma acc loop vector
        for (int i = 1; i < 64; i++) shared[i] = i;
        seen[0] = fresh[0], seen[1] = shared[0], seen[2] = *block;
      }
      return (seen[0] != seen[0]) + (seen[1] != seen[1]) + (seen[2] != seen[2]);
    }
    #pragma acc routine seq
    int descend(int n) { return n ? descend(n - 1) % 100000 + 1 : 0; }
    #pragma acc routine seq
    int wide(int n) {
      volatile char frame[100000];
      frame[0] = frame[99999] = 1;
      return n ? wide(n - 1) + frame[99999] : frame[0];
    }
    double deep(void) {
      int sum = 0;
    #pragma acc parallel loop gang vector reduction(+:sum)
      for (int i = 0; i < 64; i++) sum += descend(10000) + wide(9);
      return sum;
    }
    double overrun(int n) {
      double all[100] = {0}, *a = all;
    #pragma acc parallel loop copy(a[0:50])
      for (int i = 0; i < n; i++) a[i] = 1;
      return a[49];
    }
"""
WORK = library("work.c", SOURCE)
WITHOUT_TEXT = library("work.c", SOURCE, "-acc -gpu=nochecked")

SHARED = "gpuld-cc -acc -O2 -fPIC -shared"
USER = """
    extern double scale;
    #pragma acc declare create(scale)
    #pragma acc routine seq
    double scaled(double x);
    #pragma acc routine seq
    int count(void);
    static int own = OWN;
    #pragma acc declare copyin(own)
    double use(double x) {
    #pragma acc serial copy(x)
      x = scaled(x) + 100 * count() + 1000 * own++;
      return x;
    }
    double set(double x) {
    #pragma acc serial
      scale = x;
      return x;
    }
"""
LIBRARIES = Project(
    {
        "base.c": """
            double scale = 2;
            static int calls;
            #pragma acc declare copyin(scale, calls)
            #pragma acc routine seq
            double scaled(double x) { return scale * x; }
            #pragma acc routine seq
            int count(void) { return ++calls; }
            double host_scale(void) { return scale; }
        """,
        "user.c": USER,
        "maker.c": """
            typedef int (*function)(int);
            #pragma acc routine seq
            static int triple(int i) { return 3 * i; }
            function chosen;
            #pragma acc declare create(chosen)
            double choose(void) {
            #pragma acc serial
              chosen = triple;
              return 0;
            }
        """,
        "caller.c": """
            extern int (*chosen)(int);
            #pragma acc declare create(chosen)
            double call(int i) {
            #pragma acc serial copy(i)
              i = chosen(i);
              return i;
            }
        """,
    },
    f"""
    {SHARED} base.c -o libbase.so
    {SHARED} user.c -DOWN=1 -L. -lbase -Wl,-rpath,'$ORIGIN' -o libone.so
    {SHARED} user.c -DOWN=5 -L. -lbase -Wl,-rpath,'$ORIGIN' -o libtwo.so
    {SHARED} maker.c -o libmaker.so
    {SHARED} caller.c -L. -lmaker -Wl,-rpath,'$ORIGIN' -o libcaller.so
    """,
)
WITH_CUDA = Project(
    {
        "half.cu": 'extern "C" __device__ double half_of(double x) { return x / 2; }',
        "user.c": """
            #pragma acc routine seq
            double half_of(double x);
            double use(double x) {
            #pragma acc serial copy(x)
              x = half_of(x);
              return x;
            }
        """,
    },
    "gpuld-c++ -acc -fPIC -c half.cu && gpuld-cc -acc -fPIC -c user.c && gpuld-c++ -acc -shared *.o -o libuser.so",
)


def test_the_seed_chooses_the_order(device):
    orders = [device.call(WORK, "first_to_come", GPULD_CHECKED_SEED=seed) for seed in (1, 1, 2, 3)]
    assert orders[0] == orders[1]
    assert len(set(orders)) == 3


def test_device_shared_and_heap_memory_start_as_nans(device):
    assert device.call(WORK, "new_memory") == 3


def test_deep_recursion_and_large_frames_fit(device):
    assert device.call(WORK, "deep") == 64 * 10010


def test_a_report_raises_and_leaves_the_device_usable(device):
    device.python(
        WORK,
        """
        import ctypes, gpuld
        work = gpuld.load("./libwork.so")
        work.overrun.restype = ctypes.c_double
        with raises(gpuld.Error, "is outside its mapping"):
            work.overrun(51)
        expect(work.overrun(50), 1)
        expect(gpuld.counters("checked").launches, 2)
        """,
    )


def test_clang_is_needed_only_until_the_code_is_cached(device):
    message = device.refused(WORK, "load('libwork.so').total(10)", GPULD_CLANG="absent")
    assert "cannot run the program absent" in message
    assert "install the package clang" in message
    assert device.call(WORK, "total", 10000) == 9999 * 5000
    assert device.call(WORK, "total", 10, GPULD_CLANG="absent") == 45


def test_it_runs_where_children_leave_no_status(device):
    device.python(WORK, "import signal as s; s.signal(s.SIGCHLD, s.SIG_IGN); expect(load('libwork.so').total(10), 45)")


def test_the_library_is_compiled_at_first_use_if_the_build_had_no_clang(device, tmp_path):
    (tmp_path / "lib").mkdir()
    runtime = shutil.copy(PREFIX / "lib" / "libgpuld.so.0", tmp_path / "lib")
    script = f"ctypes.CDLL({runtime!r}); expect(load('libwork.so').total(10), 45)"
    assert "needs gpuld's sources" in device.refused(WORK, script)
    (tmp_path / "share").symlink_to(PREFIX / "share")
    device.python(WORK, script)


def test_an_object_without_its_text_is_refused_by_name(device):
    message = device.refused(WITHOUT_TEXT, "load('libwork.so').total(10)")
    assert "work.c" in message
    assert "-gpu=nochecked" in message


def test_cuda_code_is_refused_by_name(device):
    assert "`half_of` is CUDA code, which the checked" in device.refused(WITH_CUDA, "load('libuser.so').use(1.0)")


@pytest.mark.devices("checked", "nvidia")
def test_variables_have_one_home_whichever_library_uses_them(device):
    device.python(
        LIBRARIES,
        """
        one, two = load("libone.so"), load("libtwo.so")
        expect(one.use(3.0), 6 + 100 + 1000)
        expect(two.use(3.0), 6 + 200 + 5000)
        two.set(10.0)
        expect(one.use(3.0), 30 + 300 + 2000)
        expect(one.host_scale(), 2)
        unload(one)
        expect(two.use(3.0), 30 + 400 + 6000)
        expect(load("libone.so").use(3.0), 30 + 500 + 1000)
        """,
    )


@pytest.mark.devices("checked", "nvidia")
def test_a_function_pointer_serves_a_later_library(device):
    device.python(LIBRARIES, "load('libmaker.so').choose(); expect(load('libcaller.so').call(5), 15)")
