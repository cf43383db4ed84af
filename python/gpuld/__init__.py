"""Call GPU libraries with NumPy, CuPy and PyTorch arrays.

Importing this loads gpuld's runtime, so that libraries and extension modules built with gpuld find it. It makes no
CUDA call.
"""

from . import _native
from ._arrays import pointer
from ._compile import compile
from ._data import (
    Mapping,
    data,
    device_array,
    enter_data,
    exit_data,
    is_present,
    present_table,
    update_device,
    update_host,
)
from ._device_array import DeviceArray
from ._devices import Counters, Device, counters, current_device, devices, empty_pool, set_device, wait
from ._f2py import raising
from ._kernels import Kernel, kernel
from ._library import Library, load
from ._magic import load_ipython_extension
from ._modules import function_pointer, load_device_code, read_variable, write_variable
from ._native import PREFIX, Error
from ._numba import load_numba

__version__: str = _native.version().decode()

__all__ = [
    "PREFIX",
    "Counters",
    "Device",
    "DeviceArray",
    "Error",
    "Kernel",
    "Library",
    "Mapping",
    "compile",
    "counters",
    "current_device",
    "data",
    "device_array",
    "devices",
    "empty_pool",
    "enter_data",
    "exit_data",
    "function_pointer",
    "is_present",
    "kernel",
    "load",
    "load_device_code",
    "load_ipython_extension",
    "load_numba",
    "pointer",
    "present_table",
    "raising",
    "read_variable",
    "set_device",
    "update_device",
    "update_host",
    "wait",
    "write_variable",
]
