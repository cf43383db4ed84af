"""Faults of libraries from nvcc."""

import os
from pathlib import Path

import pytest

from support import FAKE_CUDA, Project, shell
from support.tool import faults, findings, gpuld, really_load, report, the

CUDA = Project(
    {
        "core.cu": """
            __global__ void fill(int *value) { *value = 7; }
            extern "C" int run(void) {
              int *cell, value = 0;
              cudaMalloc(&cell, sizeof value);
              fill<<<1, 1>>>(cell);
              if (cudaGetLastError() || cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost))
                return -1;
              return value;
            }
            """,
        "template.cu": """
            template <class T> __global__ void fill(T *value) { *value = 7; }
            extern "C" void *stub(void) { return (void *)fill<int>; }
            """,
        "pointer.cu": "__global__ void apply(int (*function)(int), int *value) { *value = function(*value); }",
        # The shape of Thrust's launcher and of CUB's cache. The real headers take many seconds to compile.
        "helpers.cpp": """
            namespace thrust { template <class T> void *triple_chevron() { return (void *)triple_chevron<T>; } }
            namespace cub { inline int *GetPerDeviceAttributeCache() { static int cache; return &cache; } }
            extern "C" void *launcher() { return thrust::triple_chevron<int>(); }
            extern "C" void *cache() { return cub::GetPerDeviceAttributeCache(); }
            """,
        "clang.c": r"""
            void __tgt_register_lib(const void *);
            extern const char image[] __attribute__((visibility("hidden")));
            __asm__(".section .rodata\n.balign 8\nimage: .incbin \"image.cubin\"\n.text");
            void start(void) { __tgt_register_lib(image); }
            """,
        "image.ptx": ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry region() { ret; }\n",
        "omptarget.c": "void __tgt_register_lib(void) {}",
        "driver_user.c": "int cuInit(unsigned); int start(void) { return cuInit(0); }",
        "driver.c": "int cuInit(void) { return 0; }",
    },
    """
    nvcc() { command nvcc -Xcompiler -fPIC "$@"; }
    exported='-static-global-template-stub=false -device-entity-has-hidden-visibility=false'
    nvcc -arch=sm_80 -dc core.cu
    nvcc -gencode arch=compute_120,code=sm_120 -c core.cu -o newer.o
    nvcc -arch=sm_80 $exported -c template.cu -o template_80.o
    nvcc -gencode arch=compute_90a,code=sm_90a $exported -c template.cu -o template_90a.o
    nvcc -arch=sm_80 -c pointer.cu
    nvcc -arch=sm_80 -shared core.o -o core.so
    cp core.so plugin.so
    nvcc -shared newer.o -o newer.so
    root=$(dirname "$(readlink -f "$(which nvcc)")")/..
    so() { out=$1; shift; g++ -shared "$@" -L"$root/lib64" -L"$root/lib" -lcudart_static -o $out; }
    so unlinked.so core.o
    so template_80.so template_80.o
    so template_90a.so template_90a.o
    so symbolic.so template_90a.o -Wl,-Bsymbolic
    so partly.so newer.o template_80.o
    so chooses.so newer.o template_90a.o
    so pointer.so pointer.o
    g++ -fPIC -c helpers.cpp
    so thrust_80.so helpers.o pointer.o
    so thrust_120.so helpers.o newer.o
    cp thrust_80.so thrust_80_too.so
    "$root/bin/ptxas" -arch=sm_80 image.ptx -o image.cubin
    gcc -fPIC -shared clang.c -o clang.so
    gcc -fPIC -shared omptarget.c -o libomptarget.so
    gcc -fPIC -shared driver.c -Wl,-soname,libcuda.so.1 -o stub
    gcc -fPIC -shared driver_user.c stub -Wl,-z,nodefaultlib -nostdlib -o driver_user.so
    """,
)


def toolkit_version():
    release = shell("nvcc --version", ".").stdout.split("release ")[1].split(",")[0]
    return tuple(map(int, release.split(".")))


@pytest.mark.parametrize("file", ["core.so", "template_80.so", "template_90a.so"])
def test_a_healthy_library_has_no_finding(file):
    assert really_load(CUDA, file).returncode == 0
    assert findings(CUDA, file) == []


def test_no_device_link():
    assert "undefined symbol: __cudaRegisterLinkedBinary" in really_load(CUDA, "unlinked.so").stderr
    assert "`__cudaRegisterLinkedBinary" in the(findings(CUDA, "unlinked.so"), "no-device-link")


@pytest.mark.parametrize("second", ["plugin.so", "unlinked.so"])
def test_one_object_registered_twice(second):
    bindings = really_load(CUDA, "core.so", second, LD_DEBUG="bindings").stderr.splitlines()
    assert any(f"{second} [0] to ./core.so" in line and "__cudaRegisterLinkedBinary" in line for line in bindings)
    assert the(findings(CUDA, "core.so", second), "registered-twice").startswith(f"{second}: ")


def test_local_copies_of_one_object_are_a_warning():
    found = findings(CUDA, "--local", "core.so", "plugin.so")
    assert "its own copy" in the(found, "registered-twice", "warning")
    assert faults(CUDA, "--local", "core.so", "plugin.so") == []


@pytest.mark.parametrize(
    ("second", "mode", "merged"),
    [("template_90a.so", "--global", True), ("template_90a.so", "--local", False), ("symbolic.so", "--global", False)],
)
def test_template_kernels_in_two_libraries(second, mode, merged):
    flag = os.RTLD_GLOBAL if mode == "--global" else os.RTLD_LOCAL
    done = really_load(CUDA, "template_80.so", second, mode=flag, then="print(loaded[0].stub() == loaded[1].stub())")
    assert done.stdout == f"{merged}\n"
    found = faults(CUDA, mode, "template_80.so", second)
    assert bool(found) == merged
    if merged:
        text = the(found, "shared-kernels")
        assert "`void fill<int>(int*)`" in text
        assert "built for sm_90a, and the other for compute_80 sm_80" in text


@pytest.mark.parametrize(
    ("second", "mode", "shared", "name"),
    [
        ("thrust_80_too.so", "--global", "launcher", "triple_chevron"),
        ("thrust_120.so", "--local", "cache", "GetPerDeviceAttributeCache"),
    ],
)
def test_thrusts_host_code_in_two_libraries(second, mode, shared, name):
    flag = os.RTLD_GLOBAL if mode == "--global" else os.RTLD_LOCAL
    then = f"print(loaded[0].{shared}() == loaded[1].{shared}())"
    assert really_load(CUDA, "thrust_80.so", second, mode=flag, then=then).stdout == "True\n"
    assert name in the(findings(CUDA, "--arch", "sm_120", mode, "thrust_80.so", second), "shared-kernels")
    assert faults(CUDA, "--local", "thrust_80.so", "thrust_80_too.so") == []


def test_several_cudarts_are_a_warning():
    text = the(findings(CUDA, "core.so", "template_80.so"), "several-cudarts", "warning")
    assert "linked into core.so" in text
    assert "linked into template_80.so" in text


def test_a_function_pointer_that_must_come_from_elsewhere():
    assert "indirect or virtual calls" in the(findings(CUDA, "pointer.so"), "foreign-function-pointer", "warning")


@pytest.mark.parametrize(
    ("file", "architecture", "runs"),
    [
        ("newer.so", "sm_120", True),
        ("newer.so", "sm_121", True),
        ("newer.so", "sm_90", False),
        ("newer.so", "sm_75", False),  # the link added an empty fat binary for this one
        ("template_80.so", "sm_100", True),
        ("template_80.so", "sm_75", False),
        ("template_90a.so", "sm_100", False),
        ("core.so", "sm_90", True),
        ("core.so", "sm_75", False),
    ],
)
def test_code_for_a_gpu(file, architecture, runs):
    found = findings(CUDA, "--arch", architecture, file)
    assert (found == []) if runs else f"{file}: has no code for {architecture}" in the(found, "no-code-for-gpu")


def test_one_object_with_no_code():
    assert "the object with `fill(int*)` has only sm_120" in the(findings(CUDA, "partly.so"), "no-code-for-gpu")
    assert "part of it" in the(findings(CUDA, "chooses.so"), "no-code-for-gpu", "warning")


def test_a_cubin_as_clang_embeds_it():
    assert faults(CUDA, "--arch", "sm_86", "libomptarget.so", "clang.so") == []
    assert "`region` has only sm_80" in the(findings(CUDA, "libomptarget.so", "clang.so"), "no-code-for-gpu")


def test_this_machines_gpu_is_the_default():
    for sm, status in ((120, 0), (90, 1)):
        found = report(CUDA, "doctor", "newer.so", status=status, LD_LIBRARY_PATH=FAKE_CUDA, FAKE_CUDA_SM=sm)
        assert found["architectures"] == [f"sm_{sm}"]


def test_a_driver_older_than_the_toolkit():
    major, minor = toolkit_version()
    assert findings(CUDA, "--driver", f"{major}.{minor}", "template_80.so") == []
    found = findings(CUDA, "--driver", f"{major - 1}.4", "template_80.so")
    assert [finding["kind"] for finding in found] == ["driver-too-old"] * 2
    assert "only PTX for sm_90" in found[0]["summary"]
    assert f"built with CUDA {major}" in found[1]["summary"]


def test_another_machine_may_have_the_driver():
    assert "libcuda.so.1" in the(findings(CUDA, "driver_user.so", LD_LIBRARY_PATH=""), "missing-library", "warning")
    gpuld(CUDA, "doctor", "driver_user.so", status=1, LD_LIBRARY_PATH="")


def test_a_damaged_fat_binary(tmp_path):
    contents = (CUDA.folder / "template_80.so").read_bytes()
    (tmp_path / "a.so").write_bytes(
        contents.replace(b"\x50\xed\x55\xba\x01\x00\x10\x00", b"\x50\xed\x55\xba\x01\x00\x01\x00")
    )
    assert "truncated or damaged" in the(findings(tmp_path, "a.so"), "unreadable-device-code")


def test_the_toolkits_libraries_are_healthy():
    folder = Path(next(p["found"] for p in report(".", "info")["parts"] if p["name"] == "cudart")).parent
    assert findings(".", *folder.glob("libcudart.so.*"), *folder.glob("libcublas.so.*")) == []


@pytest.mark.devices("nvidia")
def test_the_gpu_agrees(device):
    script = "for name in 'core.so', 'newer.so': f = load(name).run; f.restype = ctypes.c_int; print(f())"
    outcomes = device.python(CUDA, script).stdout.split()
    verdicts = [gpuld(CUDA, "doctor", name, status=None).returncode for name in ("core.so", "newer.so")]
    assert outcomes == ["-1" if verdict else "7" for verdict in verdicts]
