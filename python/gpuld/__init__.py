"""Call GPU libraries with NumPy, CuPy and PyTorch arrays.

Importing this loads gpuld's runtime, so that libraries and extension modules built with gpuld find it. It makes no
CUDA call.
"""

from . import _native
from ._arrays import pointer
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
from ._devices import Counters, Device, counters, current_device, devices, set_device, wait
from ._library import Library, load
from ._native import PREFIX, Error

__version__: str = _native.version().decode()

__all__ = [
    "PREFIX",
    "Counters",
    "Device",
    "DeviceArray",
    "Error",
    "Library",
    "Mapping",
    "counters",
    "current_device",
    "data",
    "device_array",
    "devices",
    "enter_data",
    "exit_data",
    "is_present",
    "load",
    "pointer",
    "present_table",
    "set_device",
    "update_device",
    "update_host",
    "wait",
]
