"""Fits the types of a launch's arguments to a kernel's parameters. This is done once for each list of types.

src/abi/api/python_launch.c follows the plan at each launch.
"""

import ctypes
import operator
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arrays import host_array, is_array
from ._native import (
    AS_ARRAY,
    AS_BYTES,
    AS_FLOAT,
    AS_INTEGER,
    FLOAT,
    INTEGER,
    STRUCTURE,
    UNKNOWN,
    PlanRecord,
    StepRecord,
)

Converter = Callable[[Any], object]
Step = tuple[int, Converter | None]
"""The form in which an argument is passed, and what makes the value for it."""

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


def _as_bytes(parameter: Parameter, read: Callable[[Any], bytes]) -> Step:
    def convert(value: object) -> bytes:
        contents = read(value)
        if len(contents) != parameter.size:
            raise parameter.refuse(f"a {type(value).__name__} of {len(contents)} bytes")
        return contents

    return AS_BYTES, convert


def _from_ctypes(parameter: Parameter, value: object) -> Step | None:
    if not isinstance(value, ctypes._SimpleCData):
        return None if parameter.kind in {INTEGER, FLOAT} else _as_bytes(parameter, bytes)
    is_float = isinstance(value.value, float)
    return None if parameter.kind == (INTEGER if is_float else FLOAT) else _as_bytes(parameter, bytes)


def _from_number(parameter: Parameter, value: object) -> Step | None:
    """A number is converted as C would, where the parameter's type is known and no fraction is lost."""
    size, kind = parameter.size, parameter.kind
    if isinstance(value, np.generic) and kind in {UNKNOWN, STRUCTURE}:
        return _as_bytes(parameter, np.generic.tobytes)
    if isinstance(value, complex) and kind in {UNKNOWN, STRUCTURE} and size in {8, 16}:
        return _as_bytes(parameter, lambda number: np.array(number, f"c{size}").tobytes())
    is_integer = isinstance(value, int | np.integer | np.bool_)
    if is_integer and kind in {UNKNOWN, INTEGER} and size in {1, 2, 4, 8}:
        return AS_INTEGER, bool if isinstance(value, np.bool_) else None
    if (is_integer or isinstance(value, float | np.floating)) and kind in {UNKNOWN, FLOAT} and size in {2, 4, 8}:
        return (AS_BYTES, struct.Struct("e").pack) if size == 2 else (AS_FLOAT, None)
    return None


def _fit(parameter: Parameter, value: object) -> Step | None:
    if parameter.may_be_pointer and is_array(value):
        return AS_ARRAY, None
    if isinstance(value, int | float | complex | np.generic):
        return _from_number(parameter, value)
    if isinstance(value, _CTYPES):
        return _from_ctypes(parameter, value)
    if isinstance(value, np.ndarray) and parameter.kind in {UNKNOWN, STRUCTURE}:
        return _as_bytes(parameter, lambda array: host_array(array).tobytes())
    if parameter.may_be_pointer and value is None:
        return AS_INTEGER, bool
    if parameter.may_be_pointer and hasattr(value, "ptr"):  # CuPy's memory pointers, textures and surfaces
        return AS_INTEGER, operator.attrgetter("ptr")
    return None


def _read_tensor(tensor: Any) -> tuple[int, int, bool, bool]:
    return tensor.data_ptr(), tensor.get_device() if tensor.is_cuda else -1, tensor.is_contiguous(), False


class Plan:
    """If all of the arrays are CuPy's, or all PyTorch's, it reads their addresses and that library's current stream."""

    def __init__(self, kernel: ctypes.c_void_p, parameters: Sequence[Parameter], arguments: Sequence[object]) -> None:
        steps = (StepRecord * len(arguments))()
        for step, parameter, value in zip(steps, parameters, arguments, strict=True):
            fit = _fit(parameter, value)
            if not fit:
                raise parameter.refuse(f"of type {type(value).__name__}")
            step.type, step.form = type(value), fit[0]
            if fit[1]:
                step.convert = fit[1]
        self.types = [*map(type, arguments)]
        self.record = PlanRecord(None, kernel, steps)
        self.arrays = [index for index, step in enumerate(steps) if step.form == AS_ARRAY]
        if read := self._choose_library(arguments):
            for index in self.arrays:
                steps[index].convert = read

    def _choose_library(self, arguments: Sequence[object]) -> Converter | None:
        cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
        arrays = [arguments[index] for index in self.arrays]
        if (
            cupy
            and any(isinstance(each, cupy.ndarray | cupy.cuda.MemoryPointer) for each in arguments)
            and all(isinstance(each, cupy.ndarray) for each in arrays)
        ):
            self.record.current_stream, self.record.handle_of = cupy.cuda.get_current_stream, operator.attrgetter("ptr")
            return operator.attrgetter("data.ptr", "data.device_id", "_c_contiguous", "_f_contiguous")
        if torch and arrays and all(isinstance(each, torch.Tensor) for each in arrays):
            # The public call costs as much as a launch.
            self.record.current_stream, self.record.handle_of = torch._C._cuda_getCurrentRawStream, int
            return _read_tensor
        return None
