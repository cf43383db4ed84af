"""Times a launch through gpuld.kernel against one of the same kernel through CuPy's RawKernel. It needs a GPU and CuPy.

The kernels do next to nothing. Figures are the median of many short runs, which take turns.
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import gpuld
import numpy as np

SOURCE = """
extern "C" __global__ void nothing() {}
extern "C" __global__ void touch(float *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }
extern "C" __global__ void add(float *a, const float *b, const float *c, float factor, int n) {
  if (threadIdx.x < n) a[threadIdx.x] = b[threadIdx.x] + factor * c[threadIdx.x];
}
"""
NUMBER, REPEAT = 500, 41


def microseconds(kernel: Callable[..., None], arguments: tuple[object, ...], wait: Callable[[], None]) -> float:
    start = time.perf_counter()
    for _ in range(NUMBER):
        kernel((1,), (32,), arguments)
    wait()
    return 1e6 * (time.perf_counter() - start) / NUMBER


def main() -> None:
    if not importlib.util.find_spec("cupy") or gpuld.current_device().kind != "nvidia":
        sys.exit("Launches from Python are not timed: that needs a GPU and CuPy.")
    cupy: Any = importlib.import_module("cupy")
    a, b, c = (cupy.zeros(32, "f") for _ in range(3))
    rows = [
        ("no arguments", "nothing", ()),
        ("1 array, 1 integer", "touch", (a, 32)),
        ("3 arrays, 2 NumPy scalars", "add", (a, b, c, np.float32(2), np.int32(32))),
    ]
    module = gpuld.load_device_code(SOURCE)
    print(f"{'us per launch':28}{'CuPy':>8}{'gpuld':>8}{'ratio':>8}")
    for title, name, arguments in rows:
        kernels = cupy.RawKernel(SOURCE, name), gpuld.kernel(module, name)
        runs = [[microseconds(each, arguments, gpuld.wait) for each in kernels] for _ in range(REPEAT)]
        theirs, ours = map(statistics.median, zip(*runs, strict=True))
        print(f"{title:28}{theirs:8.2f}{ours:8.2f}{ours / theirs:8.2f}")


if __name__ == "__main__":
    main()
