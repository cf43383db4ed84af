"""Libraries whose functions take arrays and raise the runtime's errors."""

import ctypes
import os
from typing import Any

import numpy as np

from . import _native
from ._arrays import is_array, memory_of, pointer_to
from ._native import guard_take_error

_CFunction: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]

# Types that have been seen not to be arrays. One test against this set is all that most calls pay for.
_plain_types: set[type] = set()
_all_plain = _plain_types.issuperset
_MOST_PLAIN_TYPES = 1024


def _convert(argument: object, parameter: Any) -> object:
    """An array becomes a pointer, unless its parameter has a conversion of its own, as `ndpointer` does."""
    cls = type(argument)
    if cls in _plain_types:
        return argument
    if cls is not np.ndarray and not is_array(cls) and not hasattr(argument, "__cuda_array_interface__"):
        if len(_plain_types) < _MOST_PLAIN_TYPES:
            _plain_types.add(cls)
        return argument
    if parameter is ctypes.c_void_p:
        return pointer_to(memory_of(argument))
    if not (isinstance(parameter, type) and issubclass(parameter, ctypes._Pointer)):
        return argument
    memory, wanted = memory_of(argument), np.dtype(parameter._type_)
    if memory.element != f"{wanted.kind}{wanted.itemsize}":
        raise TypeError(f"the function takes a pointer to {wanted}, and the array holds {np.dtype(memory.element)}")
    return ctypes.cast(pointer_to(memory), parameter)


def _converted(arguments: tuple[object, ...], parameters: Any) -> list[object]:
    declared = len(parameters or ())
    return [
        argument
        if type(argument) in _plain_types
        else _convert(argument, parameters[index] if index < declared else ctypes.c_void_p)
        for index, argument in enumerate(arguments)
    ]


class _Function(_CFunction):  # type: ignore[misc]
    """To C code this is the function itself. A call from Python goes to its twin, `_guarded`."""

    _flags_ = ctypes._FUNCFLAG_CDECL  # type: ignore[attr-defined]
    _restype_ = ctypes.c_int

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name in {"argtypes", "restype", "errcheck"}:
            setattr(self._guarded, name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        if name in {"argtypes", "restype", "errcheck"}:
            delattr(self._guarded, name)

    def __call__(self, *arguments: object) -> Any:
        guarded = self._guarded
        try:
            if _all_plain(map(type, arguments)):
                return guarded(*arguments)
            return guarded(*_converted(arguments, guarded.argtypes))
        finally:
            if error := guard_take_error():
                raise _native.exception_of(error) from None


class Library(ctypes.CDLL):
    """A `ctypes.CDLL` whose functions take arrays, and raise `Error` in place of ending the process."""

    def __getitem__(self, name: str) -> Any:
        plain: Any = super().__getitem__(name)
        address, guarded = ctypes.c_void_p.from_buffer(plain).value, ctypes.c_void_p()
        _native.guard(address, guarded)
        function = _Function(address)
        function._guarded = type(plain)(guarded.value)
        function.__name__ = function._guarded.__name__ = name
        return function


def load(path: str | os.PathLike[str], mode: int = ctypes.DEFAULT_MODE, *, use_errno: bool = False) -> Library:
    """Open a shared library as `ctypes.CDLL` does, except that a Path is never searched for."""
    name = path if isinstance(path, str) else os.path.abspath(path)  # noqa: PTH100 - any PathLike
    return Library(name, mode, use_errno=use_errno)
