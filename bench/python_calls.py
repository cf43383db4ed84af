"""Times a call through gpuld.load against the same call through ctypes.CDLL. It needs no GPU.

The functions are libc's, and do next to nothing. Figures are the best of many short runs.
"""

import ctypes
import timeit
from typing import Any

import gpuld
import numpy as np

ARRAYS = {"a": np.zeros(8), "fixed": np.frombuffer(bytes(64))}
NUMBER, REPEAT = 2000, 100

# Title, function, argtypes, then the arguments under ctypes and, if they differ, under gpuld.
ROWS: list[tuple[str, str, Any, str, str | None]] = [
    ("no arguments", "getpagesize", None, "", None),
    ("1 integer", "labs", [ctypes.c_long], "1", None),
    ("12 integers and doubles", "labs", [ctypes.c_long, ctypes.c_double] * 6, "1, 2.0, " * 6, None),
    ("1 array as ndpointer", "strlen", [np.ctypeslib.ndpointer(np.float64)], "a", None),
    ("3 arrays as ndpointer", "strlen", [np.ctypeslib.ndpointer(np.float64)] * 3, "a, a, a", None),
    ("1 array, against a.ctypes.data", "strlen", [ctypes.c_void_p], "a.ctypes.data", "a"),
    ("3 arrays, likewise", "strlen", [ctypes.c_void_p] * 3, "a.ctypes.data, " * 3, "a, a, a"),
    ("1 read-only array, likewise", "strlen", [ctypes.c_void_p], "fixed.ctypes.data", "fixed"),
]


def microseconds(library: ctypes.CDLL, name: str, parameters: object, arguments: str) -> float:
    function: Any = library[name]
    function.argtypes = parameters
    times = timeit.repeat(f"f({arguments})", globals={"f": function, **ARRAYS}, number=NUMBER, repeat=REPEAT)
    return 1e6 * min(times) / NUMBER


def main() -> None:
    print(f"{'us per call':32}{'ctypes':>8}{'gpuld':>8}{'added':>8}")
    for title, name, parameters, arguments, own_arguments in ROWS:
        plain = microseconds(ctypes.CDLL("libc.so.6"), name, parameters, arguments)
        guarded = microseconds(gpuld.load("libc.so.6"), name, parameters, own_arguments or arguments)
        print(f"{title:32}{plain:8.2f}{guarded:8.2f}{guarded - plain:8.2f}")


if __name__ == "__main__":
    main()
