"""NV_ACC_NOTIFY, NV_ACC_TIME and NVTX ranges."""

import re

import pytest

from support import Project, library

AXPY = library(
    "axpy.c",
    """
    double axpy(int n) {
      double x[100], y[100], *from = x, sum = 0;
      for (int i = 0; i < n; i++) x[i] = y[i] = i;
      #pragma acc data copyin(from[0:n]) copy(y)
      for (int step = 0; step < 3; step++) {
        #pragma acc parallel loop num_gangs(6) vector_length(64) reduction(+:sum)
        for (int i = 0; i < n; i++) sum += y[i] += from[i];
      }
      #pragma acc wait
      return sum;
    }
    """,
)
SCALE = library(
    "scale.f90",
    """
    real(8) function scale_all() bind(c)
      real(8), allocatable :: x(:)
      allocate (x(50), source=1d0)
      !$acc parallel loop copy(x)
      do i = 1, 50
        x(i) = 2 * x(i)
      end do
      scale_all = sum(x)
    end
    """,
)
# Built on NVIDIA's own header, so that it reads gpuld's tables as a real profiler does.
PROFILER = Project(
    {
        "profiler.cu": """
        #define NVTX_NO_IMPL
        #include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        static int push(const char *label) { return fprintf(stderr, "push %s\\n", label); }
        static int pop() { return fprintf(stderr, "pop\\n"); }
        extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exported) {
          auto callbacks = (const NvtxExportTableCallbacks *)exported(NVTX_ETID_CALLBACKS);
          NvtxFunctionTable table;
          unsigned size;
          if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) || size != NVTX_CBID_CORE_SIZE)
            return 0;
          *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
          *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
          return 1;
        }
        """
    },
    "nvcc -x c++ -shared -cudart none -Xcompiler -fPIC profiler.cu -o profiler.so",
)
DATA, COMPUTE = (AXPY.line_of("axpy.c", f"acc {word}").split(":")[1] for word in ("data", "parallel"))


def place(line):
    return f"file=axpy.c function=axpy line={line} device=0 threadid=1"


def printed(device, **variables):
    return device.python(AXPY, "load('libaxpy.so').axpy(100)", **variables).stderr.splitlines()


def test_nothing_is_printed_unasked(device):
    assert printed(device, NV_ACC_NOTIFY=0, NV_ACC_TIME=0) == []


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize("prefix", ["NVCOMPILER_ACC_", "NV_ACC_", "PGI_ACC_"])
def test_launches_show_their_grid(device, prefix):
    line = f"launch CUDA kernel  {place(COMPUTE)} num_gangs=6 num_workers=1 vector_length=64 grid=6 block=64"
    assert printed(device, **{f"{prefix}NOTIFY": " 1 "}) == 3 * [line]


def test_transfers_name_their_variable(device):
    lines = printed(device, NV_ACC_NOTIFY=2)
    assert f"upload CUDA data  {place(DATA)} variable=from[:] bytes=800" in lines
    assert lines.count(f"download CUDA data  {place(COMPUTE)} variable=sum bytes=8") == 3
    assert lines[-1] == f"download CUDA data  {place(DATA)} variable=y[:] bytes=800"


def test_fortran_arrays_are_spelled_as_fortran(device):
    done = device.python(SCALE, "expect(load('libscale.so').scale_all(), 100)", NV_ACC_NOTIFY=2)
    assert re.search(r"^download CUDA data  file=scale.f90 .* variable=x\(:\) bytes=400$", done.stderr, re.MULTILINE)


def test_regions_nest(device):
    inner = [f"{verb} compute region {place(COMPUTE)}" for verb in ("Enter", "Leave")]
    outer = [f"{verb} data region {place(DATA)}" for verb in ("Enter", "Leave")]
    assert printed(device, NV_ACC_NOTIFY=4) == [outer[0], *3 * inner, outer[1]]


def test_waits_are_shown(device):
    assert f"wait CUDA queue  {place(AXPY.line_of('axpy.c', 'acc wait').split(':')[1])}" in printed(
        device, NV_ACC_NOTIFY=8
    )


def test_every_allocation_is_deleted(device):
    text = "\n".join(printed(device, NV_ACC_NOTIFY=16))
    created = re.findall(r"^create CUDA data  bytes=(\d+) file=", text, re.MULTILINE)
    deleted = re.findall(r"^delete CUDA data  devaddr=0x[0-9a-f]+ bytes=(\d+) file=", text, re.MULTILINE)
    assert sorted(created) == sorted(deleted) == ["8", "8", "8", "800", "800"]


@pytest.mark.devices("emulated", "fake", "nvidia")
def test_the_time_table_outlives_the_library(device):
    table = device.python(AXPY, "a = load('libaxpy.so'); a.axpy(100); unload(a)", NV_ACC_TIME=1).stderr
    assert table.startswith("\nAccelerator Kernel Timing data\naxpy.c\n  axpy  ")
    assert f"    {DATA}: data region reached 1 time\n        {DATA}: data copyin transfers: 2\n" in table
    assert f"    {COMPUTE}: compute region reached 3 times\n        {COMPUTE}: kernel launched 3 times\n" in table
    if device.name == "fake":  # where everything takes 2 ms
        assert "device time(us): total=6000 max=2000 min=2000 avg=2000" in table


def test_a_bad_setting_is_refused(device):
    assert "NV_ACC_NOTIFY" in device.refused(AXPY, "load('libaxpy.so').axpy(1)", NV_ACC_NOTIFY="loud")


@pytest.mark.devices("emulated")
def test_a_profiler_gets_a_range_for_each_launch(device):
    lines = printed(device, NVTX_INJECTION64_PATH=PROFILER.folder / "profiler.so")
    assert lines.count(f"push axpy axpy.c:{COMPUTE}") == 3
    assert lines[1::2] == len(lines) // 2 * ["pop"]
