"""Runs the Fortran solver in heat.f90 on a NumPy array, and checks it against NumPy.

gpuld-fortran -acc -O2 -shared heat.f90 -o libheat.so
python heat.py ./libheat.so
"""

import ctypes
import sys
import time

import numpy as np
from numpy.typing import NDArray

HEIGHT, WIDTH, STEPS, RATE = 600, 800, 200, 0.2


def diffuse_with_numpy(plate: NDArray[np.float64]) -> float:
    inside = plate[1:-1, 1:-1]
    for _ in range(STEPS):
        change = RATE * (plate[1:-1, :-2] + plate[1:-1, 2:] + plate[:-2, 1:-1] + plate[2:, 1:-1] - 4 * inside)
        inside += change
    return float(abs(change).max())


def main() -> None:
    heat = ctypes.CDLL(sys.argv[1])
    grid = np.ctypeslib.ndpointer(np.float64, ndim=2, flags="C_CONTIGUOUS")
    heat.diffuse.argtypes = [grid, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_double]
    heat.diffuse.restype = ctypes.c_double

    name = ctypes.create_string_buffer(256)
    heat.device_name(name, len(name))
    print(f"{STEPS} steps on a {WIDTH} x {HEIGHT} plate, on device: {name.value.decode()}")

    plate = np.random.default_rng().uniform(0, 100, (HEIGHT, WIDTH))
    reference = plate.copy()
    start = time.perf_counter()
    change = heat.diffuse(plate, WIDTH, HEIGHT, STEPS, RATE)
    middle = time.perf_counter()
    reference_change = diffuse_with_numpy(reference)
    end = time.perf_counter()

    print(f"Fortran {middle - start:6.3f} s, last change {change:.9f}")
    print(f"NumPy   {end - middle:6.3f} s, last change {reference_change:.9f}")
    np.testing.assert_allclose(plate, reference, rtol=1e-12)
    np.testing.assert_allclose(change, reference_change, rtol=1e-9)
    print("The results agree.")


if __name__ == "__main__":
    main()
