"""A kernel written here calls a Fortran routine, and an OpenACC loop calls a function written here. It needs a GPU.

gpuld-fortran -acc -O2 -shared drag.f90 -o libdrag.so
gpuld-cc -acc -O2 -shared -fPIC work.c -o libwork.so
python drag.py
"""

import ctypes

import gpuld
import numpy as np

SOURCE = """
extern "C" __device__ double force(double speed);

__global__ void slow_down(double *speeds, int count, double time) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    speeds[i] += time * force(speeds[i]);
}

extern "C" __device__ double profile(double x) { return force(3 * x); }
"""

drag = gpuld.load("./libdrag.so")
module = gpuld.load_device_code(SOURCE, libraries=[drag], mode=ctypes.RTLD_GLOBAL)
drag.set_coefficient(np.float64(0.5))

speeds = np.full(1000, 2.0)  # or a CuPy array, or a PyTorch tensor
gpuld.kernel(module, "slow_down")((4,), (256,), (speeds, speeds.size, 0.25))
np.testing.assert_allclose(speeds, 1.5)

work = gpuld.load("./libwork.so")  # after the module, whose function it calls by name
work.integral.restype = ctypes.c_double
np.testing.assert_allclose(work.integral(10_000), -1.5)
print(f"The results agree. On {gpuld.current_device().name}: {gpuld.counters()}")
