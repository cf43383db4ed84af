"""Fits the types of a launch's arguments to a kernel's parameters. This is done once for each list of types."""

import ctypes
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arrays import host_array, is_array
from ._native import FLOAT, INTEGER, STRUCTURE, UNKNOWN

Converter = Callable[[Any], object]

_INTEGER_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}
_FLOAT_CODES = {2: "e", 4: "f", 8: "d"}
_KIND_NAMES = {UNKNOWN: "a value", INTEGER: "an integer", FLOAT: "a floating-point number", STRUCTURE: "a structure"}
_CTYPES = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union)


class Parameter(NamedTuple):
    offset: int
    size: int
    kind: int
    title: str
    """Such as "argument 2 of `scale`"."""

    @property
    def may_be_pointer(self) -> bool:
        return self.size == ctypes.sizeof(ctypes.c_void_p) and self.kind in {INTEGER, UNKNOWN}

    def refuse(self, given: str) -> TypeError:
        kind = "a pointer or an integer" if self.may_be_pointer and self.kind else _KIND_NAMES[self.kind]
        return TypeError(f"{self.title} is {given}, and the kernel takes {kind} of {self.size} bytes")


def _as_bytes(parameter: Parameter, read: Callable[[Any], bytes]) -> tuple[str, Converter]:
    def convert(value: object) -> bytes:
        contents = read(value)
        if len(contents) != parameter.size:
            raise parameter.refuse(f"a {type(value).__name__} of {len(contents)} bytes")
        return contents

    return f"{parameter.size}s", convert


def _from_ctypes(parameter: Parameter, value: object) -> tuple[str, Converter] | None:
    if not isinstance(value, ctypes._SimpleCData):
        return None if parameter.kind in {INTEGER, FLOAT} else _as_bytes(parameter, bytes)
    is_float = isinstance(value.value, float)
    return None if parameter.kind == (INTEGER if is_float else FLOAT) else _as_bytes(parameter, bytes)


def _from_number(parameter: Parameter, value: object) -> tuple[str, Converter | None] | None:
    """A number is converted as C would, where the parameter's type is known and no fraction is lost."""
    size, kind = parameter.size, parameter.kind
    if isinstance(value, np.generic) and kind in {UNKNOWN, STRUCTURE}:
        return _as_bytes(parameter, np.generic.tobytes)
    if isinstance(value, complex) and kind in {UNKNOWN, STRUCTURE} and size in {8, 16}:
        return _as_bytes(parameter, lambda number: np.array(number, f"c{size}").tobytes())
    is_integer = isinstance(value, int | np.integer | np.bool_)
    if is_integer and kind in {UNKNOWN, INTEGER} and size in _INTEGER_CODES:
        return _INTEGER_CODES[size], bool if isinstance(value, np.bool_) else None
    if (is_integer or isinstance(value, float | np.floating)) and kind in {UNKNOWN, FLOAT} and size in _FLOAT_CODES:
        return _FLOAT_CODES[size], None
    return None


def _fit(parameter: Parameter, value: object) -> tuple[str, Converter | None] | None:
    """The code for `struct`, and what makes the value for it."""
    if isinstance(value, int | float | complex | np.generic):
        return _from_number(parameter, value)
    if isinstance(value, _CTYPES):
        return _from_ctypes(parameter, value)
    if isinstance(value, np.ndarray) and parameter.kind in {UNKNOWN, STRUCTURE}:
        return _as_bytes(parameter, lambda array: host_array(array).tobytes())
    if parameter.may_be_pointer and value is None:
        return "Q", bool
    if parameter.may_be_pointer and hasattr(value, "ptr"):  # CuPy's memory pointers, textures and surfaces
        return "Q", operator.attrgetter("ptr")
    return None


class Layout:
    def __init__(self, parameters: Sequence[Parameter], arguments: Sequence[object]) -> None:
        self.arrays: list[int] = []
        """The arguments that go by address, which the caller finds."""
        self.conversions: list[tuple[int, Converter]] = []
        self._integers: list[tuple[int, Parameter]] = []
        form, end = "<", 0
        for index, (parameter, value) in enumerate(zip(parameters, arguments, strict=True)):
            by_address = parameter.may_be_pointer and is_array(value)
            fit = ("Q", None) if by_address else _fit(parameter, value)
            if not fit:
                raise parameter.refuse(f"of type {type(value).__name__}")
            code, convert = fit
            if by_address:
                self.arrays.append(index)
            elif convert:
                self.conversions.append((index, convert))
            elif code in _INTEGER_CODES.values():
                self._integers.append((index, parameter))
            form, end = f"{form}{parameter.offset - end}x{code}", parameter.offset + parameter.size
        self.pack = struct.Struct(form).pack

    def pack_unsigned(self, values: list[Any]) -> bytes:
        """For when `pack` fails. Device code does not say which integers have a sign, so either range will do."""
        for index, parameter in self._integers:
            value, half = int(values[index]), 1 << (8 * parameter.size - 1)
            if not -half <= value < 2 * half:
                raise OverflowError(f"{parameter.title} is {value}, which does not fit in {parameter.size} bytes")
            values[index] = value - 2 * half if value >= half else value
        return self.pack(*values)
