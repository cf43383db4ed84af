"""Structures by value, in calls to and from nvcc's code."""

import pytest

from support import Project

SHAPES = """
struct Bytes { char a, b, c; };
struct Floats { float x, y, z; };
struct Mixed { double x; int n; };
struct Large { double x[20]; };
"""
FIELDS = {"Bytes": "c", "Floats": "z", "Mixed": "n", "Large": "x[19]"}

# The first parameter leaves the structure an odd register, unless its alignment moves it.
CUDA = "".join(
    f"""
    extern "C" __device__ {kind} ours_{kind}(int, {kind});
    extern "C" __host__ __device__ {kind} theirs_{kind}(int n, {kind} s) {{
      s.{field} += n;
    #ifdef __CUDA_ARCH__
      s = ours_{kind}(n, s);
    #endif
      return s;
    }}
    """
    for kind, field in FIELDS.items()
)
ROUTINES = "".join(
    f"""
    #pragma acc routine seq
    struct {kind} theirs_{kind}(int, struct {kind});
    #pragma acc routine seq
    struct {kind} ours_{kind}(int n, struct {kind} s) {{ s.{field} *= n; return s; }}
    """
    for kind, field in FIELDS.items()
)
CALLS = " + ".join(f"theirs_{kind}(3, (struct {kind}){{.{field} = 2}}).{field}" for kind, field in FIELDS.items())
BOTH_WAYS = Project(
    {
        "theirs.cu": SHAPES + CUDA,
        "ours.c": f"""{SHAPES}{ROUTINES}
    double total(void) {{
      double sum;
    #pragma acc serial copyout(sum)
      sum = {CALLS};
      return sum;
    }}
    """,
    },
    "gpuld-c++ -c -gpu=cc90 theirs.cu; gpuld-cc -acc -O2 -c ours.c; gpuld-c++ -shared ours.o theirs.o -o libboth.so",
    "libboth.so",
)

MISALIGNED = Project(
    {
        "theirs.cu": 'extern "C" __host__ __device__ double first(double2 z) { return z.x; }',
        "ours.c": """
        #pragma acc routine seq
        double first(double _Complex);
        double total(void) {
          double sum;
        #pragma acc serial copyout(sum)
          sum = first(1);
          return sum;
        }
        """,
    },
    "gpuld-c++ -c theirs.cu; gpuld-cc -acc -c ours.c; gpuld-c++ -shared ours.o theirs.o -o libboth.so",
    "libboth.so",
)


@pytest.mark.devices("fake", "nvidia")
def test_structures_pass_both_ways(device):
    total = device.call(BOTH_WAYS, "total")
    assert device.name == "fake" or total == 15 * len(FIELDS)


def test_another_alignment_is_refused(fake):
    message = fake.refused(MISALIGNED, "load('libboth.so').total()")
    assert "[16 aligned to 8]" in message and "[16 aligned to 16]" in message
