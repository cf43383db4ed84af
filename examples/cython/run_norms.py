"""Calls OpenACC C through Cython, on an array that is uploaded only once. pyproject.toml says how to build it."""

import gpuld
import norms  # type: ignore[import-not-found]
import numpy as np

values = np.random.default_rng().random(1000)
with gpuld.data(copyin=values):
    for count in 10, 100, 1000:
        np.testing.assert_allclose(norms.norm(values[:count]), np.linalg.norm(values[:count]))
print(f"The results agree. On {gpuld.current_device().name}: {gpuld.counters()}")
