"""`gpuld ldd`, and what `gpuld doctor` says of libraries that gpuld linked."""

import os
from pathlib import Path

import pytest

from support import FAKE_CUDA, Project
from support.tool import SM_90, faults, findings, gpuld, report, the

LIBRARIES = Project(
    {
        "base.c": """
            #pragma acc routine seq
            double scale(double x) { return x * FACTOR; }
            double own(void) {
              double y = 0;
            #pragma acc parallel copyout(y)
              y = scale(1);
              return y;
            }
            """,
        "user.c": """
            #include <math.h>
            #include <stdio.h>
            #pragma acc routine seq
            double scale(double);
            double use(double x) {
            #pragma acc parallel copy(x)
              {
                if (x < 0)
                  printf("%f", x);
                x = scale(tgamma(x));
              }
              return x;
            }
            """,
        "other.c": "#pragma acc routine seq\ndouble scale(double x, double y) { return x * y; }",
        "host.c": "double scale(double x) { return x; }",
    },
    """
    gpuld-cc -acc -O1 -fPIC -DFACTOR=2 -c base.c user.c other.c
    gpuld-cc -acc -O1 -fPIC -DFACTOR=3 -c base.c -o triple.o
    so() { out=$1; shift; gpuld-cc -acc -shared "$@" -lm -L. -Wl,-rpath,'$ORIGIN' -o $out; }
    so libbase.so base.o
    so libsymbolic.so base.o -Wl,-Bsymbolic-functions
    so libtriple.so triple.o
    so libuser.so user.o -lbase
    so libalone.so user.o
    so libother.so other.o
    gcc -fPIC -shared host.c -o libhost.so
    strip libuser.so
    """,
)
MIXED = Project(
    {
        "scale.cu": """
            __device__ double factor = 2;
            extern "C" __host__ __device__ double scale(double x) { return 2 * x; }
            __global__ void change(double value) { factor = value; }
            """,
        "user.c": LIBRARIES.files["user.c"],
    },
    """
    gpuld-c++ -gpu=cc80 -fPIC -shared scale.cu -o libscale.so
    gpuld-cc -acc -O1 -fPIC -shared user.c -lm -L. -lscale -Wl,-rpath,'$ORIGIN' -o libuser.so
    """,
)
OPENMP = Project(
    {
        "scale.c": "double scale(double x) { return 2 * x; }\n#pragma omp declare target(scale)",
        "data.c": "void upload(double *x) {\n#pragma acc enter data copyin(x[0:1])\n}",
        "user.c": """
            #pragma omp declare target
            double scale(double);
            #pragma omp end declare target
            double use(double x) {
            #pragma omp target teams distribute parallel for reduction(+ : x)
              for (int i = 0; i < 9; i++)
                x += scale(i);
              return x;
            }
            """,
    },
    """
    gpuld-cc -mp=gpu -O1 -fPIC -shared scale.c -o libscale.so
    gpuld-cc -acc -mp=gpu -O1 -fPIC -shared data.c user.c -L. -lscale -Wl,-rpath,'$ORIGIN' -o libuser.so
    """,
)


def listing(project, *arguments, status=0):
    libraries = report(project, "ldd", *SM_90, *arguments, status=status)["libraries"]
    return {Path(each["path"]).name: each for each in libraries}


def bindings(library):
    return {each["name"]: (each["binding"], each["provider"]) for each in library["symbols"]}


def test_the_tree_shows_objects_kernels_and_bindings():
    lines = gpuld(LIBRARIES, "ldd", *SM_90, "libuser.so").stdout.splitlines()
    assert lines[0] == "libuser.so"
    assert "  | function scale => ./libbase.so" in lines
    assert "  libbase.so => ./libbase.so (RUNPATH)" in lines
    assert any(line.startswith("    | object base.c (gpuld: compute_") for line in lines)
    assert any(line.startswith("    |   kernel own") for line in lines)


def test_symbols_bind_to_libraries_or_the_driver():
    found = bindings(listing(LIBRARIES, "libuser.so")["libuser.so"])
    assert found["scale"] == ("library", "./libbase.so")
    assert found["vprintf"] == ("driver", None)
    assert "tgamma" not in found, "each object holds what it uses of the device library"


def test_a_source_is_one_object_if_it_has_device_code():
    user = listing(OPENMP, "libuser.so")["libuser.so"]
    assert [(each["source"], each["kernels"]) for each in user["objects"]] == [("user.c", ["use$_omp_fn$0"])]
    assert bindings(user)["scale"] == ("library", "./libscale.so")


@pytest.mark.parametrize(
    ("mode", "second", "provider"),
    [
        ("--global", "libbase.so", "libtriple.so"),
        ("--local", "libbase.so", "libbase.so"),
        ("--global", "libsymbolic.so", "libsymbolic.so"),
    ],
)
def test_interposition_is_the_runtimes(fake, mode, second, provider):
    """The runtime finds the image in the cache only if it binds every name as ldd did."""
    found = listing(LIBRARIES, "--link", mode, "libtriple.so", second)
    assert bindings(found[second])["scale"] == ("library", provider)
    script = f"""
        load("libtriple.so", ctypes.RTLD_{mode[2:].upper()})
        load({second!r}).own()
        expect((Driver().calls("cuLaunchKernel"), Driver().compiles()), (1, 0))
        """
    fake.python(LIBRARIES, script)


@pytest.mark.parametrize("project", [LIBRARIES, MIXED, OPENMP], ids=["openacc", "cuda", "openmp"])
def test_link_fills_the_cache_for_the_runtime(fake, project):
    script = "load('libuser.so').use(1.0); print(Driver().compiles())"
    linked = listing(project, "--link", "libuser.so")["libuser.so"]
    assert linked["linked_for"] == "sm_90"
    assert linked["image_size"] > 0
    assert fake.python(project, script).stdout == "0\n"
    assert fake.python(project, script, FAKE_CUDA_SM=86).stdout == "1\n"


def test_link_uses_the_driver_when_there_is_one(fake):
    done = gpuld(LIBRARIES, "ldd", "--link", "libbase.so", LD_LIBRARY_PATH=FAKE_CUDA, FAKE_CUDA_SM=86)
    assert "linked for sm_86" in done.stdout
    fake.python(LIBRARIES, "load('libbase.so').own(); expect(Driver().compiles(), 0)", FAKE_CUDA_SM=86)


def test_link_needs_an_architecture_when_there_is_no_gpu():
    done = gpuld(LIBRARIES, "ldd", "--link", "libbase.so", status=2, LD_LIBRARY_PATH=FAKE_CUDA, FAKE_CUDA_DEVICES=0)
    assert "needs --arch" in done.stderr


def test_link_fails_for_a_gpu_that_the_code_does_not_suit():
    assert (
        "has no code for this GPU" in gpuld(MIXED, "ldd", "--link", "--arch", "sm_75", "libscale.so", status=1).stdout
    )
    assert "has no code for sm_75" in the(findings(MIXED, "--arch", "sm_75", "libscale.so"), "no-code-for-gpu")


def test_cuda_objects_are_listed():
    found = listing(MIXED, "libuser.so")
    assert bindings(found["libuser.so"])["scale"] == ("library", "./libscale.so")
    assert bindings(found["libscale.so"])["factor"] == ("library", "./libscale.so")
    (listed,) = [each for each in found["libscale.so"]["objects"] if each["kernels"] == ["_Z6changed"]]
    assert listed["kind"] == "cuda-relocatable"
    assert "sm_80" in listed["architectures"]


@pytest.mark.parametrize("project", [LIBRARIES, MIXED], ids=["openacc", "cuda"])
def test_healthy_libraries_have_no_finding(project):
    assert findings(project, "libuser.so") == []


@pytest.mark.parametrize(
    ("first", "words"),
    [("libhost.so", "device function `scale` is undefined"), ("libother.so", "`scale` has mismatched prototypes")],
)
def test_a_symbol_that_does_not_bind_is_the_runtimes_error(fake, first, words):
    assert words in fake.refused(LIBRARIES, f"load({first!r}, ctypes.RTLD_GLOBAL); load('libalone.so').use(1.0)")
    assert words in gpuld(LIBRARIES, "ldd", *SM_90, first, "libalone.so", status=1).stdout
    assert bindings(listing(LIBRARIES, first, "libalone.so", status=1)["libalone.so"])["scale"] == ("failed", None)
    text = the(findings(LIBRARIES, first, "libalone.so"), "device-symbol")
    assert words in text
    assert f"needed by {LIBRARIES.line_of('user.c', 'acc parallel')} in libalone.so" in text


def test_a_library_loaded_late_supplies_a_device_symbol_only_if_it_is_global(fake):
    early = "libhost.so", "libalone.so"
    script = "load('libhost.so', ctypes.RTLD_GLOBAL); a = load('libalone.so'); load('libbase.so', {}); a.use(1.0)"
    fake.python(LIBRARIES, script.format(os.RTLD_GLOBAL))
    assert faults(LIBRARIES, *early, "libbase.so") == []
    assert "is undefined" in fake.refused(LIBRARIES, script.format(os.RTLD_LOCAL))
    text = the(findings(LIBRARIES, *early, "--local", "libbase.so"), "device-symbol")
    assert "libbase.so defines it, but is not in that scope" in text


def test_a_missing_dependency_lists_the_places_searched(tmp_path):
    (tmp_path / "libuser.so").write_bytes((LIBRARIES.folder / "libuser.so").read_bytes())
    output = gpuld(tmp_path, "ldd", *SM_90, "libuser.so", status=1).stdout
    assert "libbase.so => not found" in output
    assert "searched . (RUNPATH)" in output
