"""Device code that is made at run time, and the device variables and functions of any library."""

import ctypes
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import host_array
from ._library import Library

Flags = str | Sequence[str]
"""A list, or one string that is split as a shell would."""


def words_of(flags: Flags) -> list[str]:
    return shlex.split(flags) if isinstance(flags, str) else [os.fspath(flag) for flag in flags]


def load_device_code(
    code: str | bytes | os.PathLike[str],
    flags: Flags = (),
    *,
    libraries: Sequence[ctypes.CDLL] = (),
    mode: int = ctypes.RTLD_LOCAL,
    name: str | None = None,
) -> Library:
    """Load CUDA source, PTX or a relocatable cubin as one more library. A Path is read, and `flags` go to NVRTC.

    It finds what it lacks in the global scope and then in `libraries`. With RTLD_GLOBAL, other libraries find it.
    """
    if isinstance(code, os.PathLike):
        name, code = name or os.fspath(code), Path(code).read_bytes()
    name, contents = name or "module.cu", code.encode() if isinstance(code, str) else bytes(code)
    options = [os.fsencode(word) for word in words_of(flags)]
    record = _native.ModuleRecord(
        os.fsencode(name),
        contents,
        len(contents),
        (ctypes.c_char_p * len(options))(*options),
        len(options),
        (ctypes.c_void_p * len(libraries))(*(library._handle for library in libraries)),
        len(libraries),
        bool(mode & ctypes.RTLD_GLOBAL),
    )
    handle = ctypes.c_void_p()
    _native.module_load(record, handle)
    return Library(name, handle=handle.value)


def read_variable(library: ctypes.CDLL, name: str, dtype: DTypeLike, shape: int | tuple[int, ...] = ()) -> Any:
    """The value of a device variable: a NumPy scalar, or with `shape` an array."""
    array: NDArray[Any] = host_array(np.empty(shape, dtype))
    _native.variable_read(library._handle, name.encode(), array.ctypes.data, array.nbytes)
    return array[()]


def write_variable(library: ctypes.CDLL, name: str, value: object) -> None:
    """Set the whole of a device variable from a NumPy scalar or a host array of its size."""
    array = host_array(np.asarray(value) if isinstance(value, np.generic) else value)
    _native.variable_write(library._handle, name.encode(), array.ctypes.data, array.nbytes)


def function_pointer(library: Library, name: str) -> ctypes.c_void_p:
    """The address of a device function, for any device code on the current GPU, until the library is closed."""
    address, holder = ctypes.c_void_p(), ctypes.c_void_p()
    _native.function_address(library._handle, name.encode(), address, holder)
    library._holders.append(holder.value or 0)
    return address
