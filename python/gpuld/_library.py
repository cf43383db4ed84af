"""Libraries whose functions take arrays and raise the runtime's errors."""

import _ctypes
import ctypes
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _keeper, _native
from ._arrays import is_array, memory_of, pointer_to
from ._native import guard_take_error, watch_clock

_CFunction: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]

Converter = Callable[[Any], object]

_SETTINGS = {"argtypes", "restype", "errcheck"}
_MOST_PLANS = 64
# NumPy swallows a Ctrl-C that comes while it examines one of ctypes' types.
_TYPE_CODES = {np.ctypeslib.as_ctypes_type(code): code for code in "?bBhHiIlLfd"} | {ctypes.c_char: "S1"}


def _data_address(array: NDArray[Any]) -> int:
    """What NumPy's `PyArray_DATA` reads: the field after the object's header. `array.ctypes` is far slower."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def _converter(parameter: Any, is_numpy: bool) -> Converter:
    """Turns an array into an argument for `c_void_p` or a `POINTER` type."""
    typed = parameter is not ctypes.c_void_p
    element: Any = parameter._type_ if typed else ctypes.c_char
    wanted = np.dtype(_TYPE_CODES.get(element, element))

    def convert(array: object) -> object:
        memory = memory_of(array)
        if not typed:
            return pointer_to(memory)
        if memory.element != f"{wanted.kind}{wanted.itemsize}":
            raise TypeError(f"the function takes a pointer to {wanted}, and the array holds {np.dtype(memory.element)}")
        return ctypes.cast(pointer_to(memory), parameter)

    def convert_numpy(array: NDArray[Any]) -> object:
        """The buffer protocol is the quickest way to an address, but serves only writable numbers in C order."""
        if array.size and (array.dtype == wanted if typed else array.dtype.kind in "biufc"):
            if array.flags.carray:
                return ctypes.byref(element.from_buffer(array))
            if array.flags.forc:
                return ctypes.byref(element.from_address(_data_address(array)))
        return convert(array)

    return convert_numpy if is_numpy else convert


def _plan(arguments: Sequence[object], parameters: Sequence[Any]) -> list[tuple[int, Converter]]:
    """Where the arrays are. A parameter with a conversion of its own, such as `ndpointer`, is left to it."""
    plan = []
    for index, argument in enumerate(arguments):
        parameter = parameters[index] if index < len(parameters) else ctypes.c_void_p
        is_pointer = isinstance(parameter, type) and issubclass(parameter, ctypes._Pointer)
        if (is_pointer or parameter is ctypes.c_void_p) and is_array(argument):
            plan.append((index, _converter(parameter, type(argument) is np.ndarray)))
    return plan


class _Function(_CFunction):  # type: ignore[misc]
    """To C code this is the function itself. A call from Python goes to its twin, `_guarded`."""

    _flags_ = ctypes._FUNCFLAG_CDECL  # type: ignore[attr-defined]
    _restype_ = ctypes.c_int
    _plans: dict[tuple[type, ...], list[tuple[int, Converter]]]  # by the types of the arguments

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name in _SETTINGS:
            setattr(self._guarded, name, value)
            self._plans = {}

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        if name in _SETTINGS:
            delattr(self._guarded, name)
            self._plans = {}

    def __call__(self, *arguments: object) -> Any:
        types = (*map(type, arguments),)
        plan = self._plans.get(types)
        if plan is None:
            plan = _plan(arguments, self.argtypes or ())
            if len(self._plans) < _MOST_PLANS:
                self._plans[types] = plan
        passed: Sequence[object] = arguments
        if plan:
            passed = list(arguments)
            for index, convert in plan:
                passed[index] = convert(arguments[index])
        before = watch_clock.value
        try:
            return self._guarded(*passed)
        finally:
            after = watch_clock.value
            if after != before:
                _keeper.unsettled += [arguments]
            error = guard_take_error()
            if after != before:
                _keeper.settle()
            if error:
                raise _native.exception_of(error) from None


class Library(ctypes.CDLL):
    """A `ctypes.CDLL` whose functions take arrays, and raise `Error` in place of ending the process."""

    def __getitem__(self, name: str) -> Any:
        plain: Any = super().__getitem__(name)
        address, guarded = ctypes.c_void_p.from_buffer(plain).value, ctypes.c_void_p()
        _native.guard(address, guarded)
        function = _Function(address)
        function._guarded = type(plain)(guarded.value)
        function._plans = {}
        function.__name__ = function._guarded.__name__ = name
        return function


def load(path: str | os.PathLike[str], mode: int = ctypes.DEFAULT_MODE, *, use_errno: bool = False) -> Library:
    """Open a library as `ctypes.CDLL` does, except that a Path is never searched for, and a rebuilt file is new."""
    name = path if isinstance(path, str) else os.path.abspath(path)  # noqa: PTH100 - any PathLike
    current = ctypes.c_char_p()
    _native.library_current_name(os.fsencode(name), current)
    name = os.fsdecode(current.value) if current.value else name
    _native.free(current)
    library = Library(name, mode, use_errno=use_errno)
    try:
        _native.library_check_current(library._handle)
    except _native.Error:
        _ctypes.dlclose(library._handle)
        raise
    return library
