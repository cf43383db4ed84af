#!/usr/bin/env python3
"""Times the first launches of a library of 1,500 kernels in 300 files, and checks every kernel against the host.

    large.py build PREFIX FOLDER [FLAG...]   writes the sources and builds them, with flags such as -gpu=cc90
    FOLDER/run                               needs only an NVIDIA driver and Python

Each row is a fresh process whose CUDA context already exists.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, KERNELS, EDITED = 300, 5, 150

COMMON = """
#include <math.h>
enum { SIDE = 32, COUNT = SIDE * SIDE };
extern double scale;
#pragma acc declare copyin(scale)
#pragma acc routine seq
double limited(double x);
"""
KERNEL_FILE = """
#include "common.h"
void file_NUMBER(int which, int on_gpu, int n, const double *a, double *b) {
  double sum = 0;
  if (which == 0) {
#pragma acc parallel loop if(on_gpu) copyin(a[:n * n]) copy(b[:n * n])
    for (int i = 0; i < n * n; i++)
      b[i] = a[i] + FACTOR * scale * b[i];
  } else if (which == 1) {
#pragma acc parallel loop collapse(2) if(on_gpu) copyin(a[:n * n]) copy(b[:n * n])
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[j * n + i] = FACTOR * (a[j * n + i - 1] + a[j * n + i + 1] + a[(j - 1) * n + i] + a[(j + 1) * n + i]);
  } else if (which == 2) {
#pragma acc parallel loop if(on_gpu) copyin(a[:n * n]) copy(b[:n * n])
    for (int i = 0; i < n * n; i++)
      b[i] = exp(-a[i] / FACTOR) / sqrt(1 + a[i]);
  } else if (which == 3) {
#pragma acc parallel loop reduction(+:sum) if(on_gpu) copyin(a[:n * n])
    for (int i = 0; i < n * n; i++)
      sum += FACTOR * a[i] * a[i];
    b[0] = sum;
  } else {
#pragma acc parallel loop if(on_gpu) copyin(a[:n * n]) copy(b[:n * n])
    for (int i = 0; i < n * n; i++)
      b[i] = limited(FACTOR * a[i]);
  }
}
"""
MAIN = """
#include "common.h"
#include <openacc.h>
double scale = 0.5;
double limited(double x) { return (x + fabs(x)) / (1 + fabs(x)); }
void start(void) { acc_init(acc_device_nvidia); }
int is_right(void (*file)(int, int, int, const double *, double *), int which) {
  double a[COUNT], b[2][COUNT];
  for (int i = 0; i < COUNT; i++)
    a[i] = b[0][i] = b[1][i] = (double)i / COUNT;
  for (int on_gpu = 0; on_gpu < 2; on_gpu++)
    file(which, on_gpu, SIDE, a, b[on_gpu]);
  for (int i = 0; i < COUNT; i++)
    if (!(fabs(b[1][i] - b[0][i]) <= 1e-12 * fabs(b[0][i])))
      return 0;
  return 1;
}
"""
MAKEFILE = """
objects = main.o $(patsubst %.c,%.o,$(sort $(wildcard file_*.c)))
all: ../large.so ../edited.so
../large.so: $(objects)
../edited.so: $(objects:file_{edited}.o=edited.o)
../%.so:
\t$(CC) -acc -shared -s $^ -lm -o $@
"""


def kernel_file(number: int, factor: float) -> str:
    return KERNEL_FILE.replace("NUMBER", str(number)).replace("FACTOR", str(factor))


def build(prefix: str, place: str, *flags: str) -> None:
    folder = Path(place).absolute()
    sources = folder / "sources"
    shutil.rmtree(sources, ignore_errors=True)
    sources.mkdir(parents=True)
    files = {f"file_{number}.c": kernel_file(number, 1.5 + number) for number in range(FILES)}
    files |= {"edited.c": kernel_file(EDITED, 0.25), "common.h": COMMON, "main.c": MAIN}
    for name, text in {**files, "Makefile": MAKEFILE.format(edited=EDITED)}.items():
        (sources / name).write_text(text)
    settings = [f"CC={Path(prefix).absolute()}/bin/gpuld-cc", f"CFLAGS=-acc -O2 -fPIC {' '.join(flags)}"]
    subprocess.run(["make", "-s", f"-j{len(os.sched_getaffinity(0))}", *settings], cwd=sources, check=True)
    shutil.rmtree(sources)
    shutil.copy(Path(prefix) / "lib" / "libgpuld.so.0", folder)
    shutil.copy(__file__, folder / "run")


def launch(path: str, first: str, count: str) -> None:
    library = ctypes.CDLL(path)
    library.start()
    start = time.perf_counter()
    for kernel in range(int(first), int(first) + int(count)):
        if not library.is_right(library[f"file_{kernel // KERNELS}"], kernel % KERNELS):
            sys.exit(f"kernel {kernel} gave a wrong value")
    print(f"{time.perf_counter() - start:8.3f} s")


def report() -> None:
    here = Path(__file__).absolute().parent
    path = os.pathsep.join(filter(None, [str(here), os.environ.get("LD_LIBRARY_PATH")]))
    print(f"{FILES * KERNELS} kernels in {FILES} files, on {len(os.sched_getaffinity(0))} cores")
    with tempfile.TemporaryDirectory() as caches:
        for title, cache, name, first, count in [
            ("first launch, empty cache", "one", "large.so", 0, 1),
            ("every kernel once, empty cache", "all", "large.so", 0, FILES * KERNELS),
            ("first launch, warm cache", "all", "large.so", 0, 1),
            ("every kernel once, warm cache", "all", "large.so", 0, FILES * KERNELS),
            ("first launch of an edited file", "all", "edited.so", EDITED * KERNELS, 1),
        ]:
            print(f"{title:36}", end="", flush=True)
            settings = {"GPULD_CACHE_DIR": f"{caches}/{cache}", "GPULD_DEVICE": "nvidia", "LD_LIBRARY_PATH": path}
            command = [sys.executable, __file__, "launch", str(here / name), str(first), str(count)]
            subprocess.run(command, env={**os.environ, **settings}, check=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        report()
    elif sys.argv[1] == "launch":
        launch(*sys.argv[2:])
    elif sys.argv[1] == "build" and len(sys.argv) > 3:
        build(*sys.argv[2:])
    else:
        sys.exit(__doc__)
