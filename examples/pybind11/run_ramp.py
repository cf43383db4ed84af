"""Calls OpenACC C++ through pybind11.

gpuld-c++ -acc -O2 -std=c++17 -shared -fPIC $(python -m pybind11 --includes) ramp.cpp -o ramp.so
python run_ramp.py
"""

import gpuld
import numpy as np
import ramp  # type: ignore[import-not-found]

values = np.empty(1000)
ramp.fill(values, 0.5)
np.testing.assert_allclose(values, 0.5 * np.arange(1000))
print(f"The results agree. On {gpuld.current_device().name}: {gpuld.counters()}")
