"""The fake driver catches what it claims to, and gpuld's own declarations of the driver agree with cuda.h."""

import signal

import pytest

from support import ROOT, Project, shell

NOTHING = Project({"empty": ""}, "true")
START = """
from ctypes import byref, c_size_t as size, c_void_p
cuda, memory, handle, host = Driver(), c_void_p(), c_void_p(), bytes(200)
def allocate():
    cuda.enter(0)
    expect(cuda.cuMemAlloc_v2(byref(memory), size(100)), 0)
def kernel():
    ptx = b".version 7.8\\n.target sm_80\\n.address_size 64\\n.visible .entry k() { ret; }"
    link, cubin, library, found = c_void_p(), c_void_p(), c_void_p(), c_void_p()
    cuda.enter(0), cuda.cuLinkCreate_v2(0, None, None, byref(link))
    cuda.cuLinkAddData_v2(link, 1, ptx, size(len(ptx) + 1), b"k.ptx", 0, None, None)
    expect(cuda.cuLinkComplete(link, byref(cubin), byref(size())), 0)
    cuda.cuLibraryLoadData(byref(library), cubin, None, None, 0, None, None, 0)
    expect(cuda.cuLibraryGetKernel(byref(found), library, b"k"), 0)
    return found
"""
VIOLATIONS = {
    "cuInit has not succeeded": "cuda.cuCtxSynchronize()",
    "no context is current": "cuda.cuInit(0), cuda.cuCtxSynchronize()",
    "has been released": "cuda.cuDevicePrimaryCtxRelease_v2(cuda.enter(0)), cuda.cuCtxSynchronize()",
    "belongs to another context": "allocate(), cuda.enter(1), cuda.cuMemFree_v2(memory)",
    "overrun": "allocate(), cuda.cuMemcpyHtoDAsync_v2(memory, host, size(101), None)",
    "not the start of a live allocation": "allocate(), cuda.cuMemFree_v2(memory), cuda.cuMemFree_v2(memory)",
    "has been destroyed": "cuda.enter(0), cuda.cuStreamCreate(byref(handle), 0), cuda.cuStreamDestroy_v2(handle), "
    "cuda.cuStreamQuery(handle)",
    "is no event": "cuda.enter(0), cuda.cuStreamCreate(byref(handle), 0), cuda.cuEventQuery(handle)",
    "a block of 32 x 33 x 1": "cuda.cuLaunchKernel(kernel(), 1, 1, 1, 32, 33, 1, 0, None, None, None)",
    "the process is exiting": "ctypes.CDLL(None).__cxa_atexit(cuda.cuCtxSynchronize, None, None), cuda.enter(0)",
}
# Enumerations and handles have other types in cuda.h, so parameters are compared by size and by being pointers.
AGREEMENT = """
#include <cuda.h>
#include <type_traits>

template <class T> struct shape_of { typedef char type[sizeof(T)]; };
template <class T> struct shape_of<T *> { typedef void *type; };
template <class... T> struct list;
template <class... P> list<typename shape_of<P>::type...> *shapes(CUresult (*)(P...));

constexpr bool same(const char *a, const char *b) { return *a == *b && (!*a || same(a + 1, b + 1)); }
#define SPELLING(name) #name

#define CUDA_CONSTANT(name, value) static_assert(name == value, #name);
#include "device/cuda_constants.def"

/* Drivers before 570 have only the first version, which later ones keep. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *, CUevent, CUevent);
/* Likewise before 545, for the second version of this. */
#undef cuStreamGetCaptureInfo
#define cuStreamGetCaptureInfo cuStreamGetCaptureInfo_v2
CUresult cuStreamGetCaptureInfo(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, void ***, size_t *);

#define CUDA_FUNCTION(name, suffix, parameters) \\
  static_assert(same(SPELLING(name), #name #suffix), #name " has another symbol"); \\
  static_assert(std::is_same_v<decltype(shapes(name)), decltype(shapes((CUresult (*) parameters)0))>, #name);
#include "device/cuda_driver.def"
"""


@pytest.mark.parametrize("complaint", VIOLATIONS)
def test_an_illegal_call_aborts(fake, complaint):
    done = fake.python(NOTHING, START + VIOLATIONS[complaint], status=-signal.SIGABRT, FAKE_CUDA_DEVICES=2)
    assert complaint in done.stderr


def test_only_the_chosen_call_fails(fake):
    script = "allocate(), expect([cuda.cuCtxSynchronize() for _ in range(3)], [0, 719, 0])"
    fake.python(NOTHING, START + script, FAKE_CUDA_FAIL="cuCtxSynchronize:2:719")


def test_constants_symbols_and_prototypes_agree_with_cuda_h(tmp_path):
    (tmp_path / "agreement.cpp").write_text(AGREEMENT)
    shell(f"nvcc -std=c++17 -I'{ROOT}/src' -c agreement.cpp", tmp_path)
