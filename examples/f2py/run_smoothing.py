"""Calls OpenACC Fortran through f2py.

CC=gpuld-cc FC=gpuld-fortran python -m numpy.f2py -c smoothing.f90 -m smoothing --backend meson --f90flags=-acc
python run_smoothing.py
"""

import gpuld
import numpy as np
import smoothing  # type: ignore[import-not-found]

gpuld.raising(smoothing)
values = np.random.default_rng().random(1000)
np.testing.assert_allclose(smoothing.smooth(values), np.convolve(values, np.ones(3) / 3, "valid"))
print(f"The results agree. On {gpuld.current_device().name}: {gpuld.counters()}")
