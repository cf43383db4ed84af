"""Loads what Numba compiles. Numba is imported only here, when it is asked for."""

import contextlib
import ctypes
import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from . import _devices, _native
from ._arrays import host_array, is_array
from ._kernels import Kernel, Sizes
from ._library import Library
from ._modules import load_device_code


def _dense_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _array_fields(wanted: Any, array: Any, title: str) -> tuple[object, ...]:
    """Numba's kernels take an array as two unused pointers, its size, item size and address, its shape and strides."""
    if not is_array(array):
        raise TypeError(f"{title} is of type {type(array).__name__}, and the kernel takes {wanted}")
    on_gpu = getattr(array, "__cuda_array_interface__", None)
    interface = on_gpu or host_array(array).__array_interface__
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    c_order, fortran_order = _dense_strides(shape, dtype.itemsize), _dense_strides(shape[::-1], dtype.itemsize)[::-1]
    strides = tuple(interface.get("strides") or c_order)
    required = {"C": c_order, "F": fortran_order}.get(wanted.layout, strides)
    is_ordered = all(size <= 1 or a == b for size, a, b in zip(shape, strides, required, strict=True))
    element = np.dtype(getattr(wanted.dtype, "dtype", None) or str(wanted.dtype))
    if dtype.str != element.str or len(shape) != wanted.ndim or not is_ordered:
        raise TypeError(f"{title} holds {dtype} in shape {shape}, strides {strides}, and the kernel takes {wanted}")
    if on_gpu and strides not in {c_order, fortran_order}:
        array = array[(slice(1),) * len(shape)]  # contiguous, with the same address and stream
    return None, None, math.prod(shape), dtype.itemsize, array, *shape, *strides


class _NumbaKernel(Kernel):
    def __init__(self, library: Library, name: str, parameters: Sequence[Any], types: Any) -> None:
        try:
            super().__init__(library, name)
        except _native.Error as error:
            if "mismatched prototypes" not in str(error):
                raise
            raise _native.Error(f'{error}\n  {"note":10} `declare_device` needs abi="c"', error.kind) from None
        self._signature, self._types = parameters, types

    def _fields(self, wanted: Any, value: Any, title: str) -> Iterator[object]:
        if isinstance(wanted, self._types.Array):
            yield from _array_fields(wanted, value, title)
        elif isinstance(wanted, self._types.Complex):
            yield from (complex(value).real, complex(value).imag)
        elif isinstance(wanted, self._types.BaseTuple):
            for member, part in zip(wanted, value, strict=True):
                yield from self._fields(member, part, title)
        else:
            yield value

    def __call__(
        self, grid: Sizes, block: Sizes, args: Sequence[object] = (), *, shared_mem: int = 0, stream: object = None
    ) -> None:
        if len(args) != len(self._signature):
            raise TypeError(f"`{self.name}` takes {len(self._signature)} arguments, and was given {len(args)}")
        fields: list[object] = []
        for number, (wanted, value) in enumerate(zip(self._signature, args, strict=True), 1):
            title = f"argument {number} of `{self.name}`"
            for field in self._fields(wanted, value, title):
                self._parameters[len(fields)] = self._parameters[len(fields)]._replace(title=title)
                fields.append(field)
        super().__call__(grid, block, fields, shared_mem=shared_mem, stream=stream)


@contextlib.contextmanager
def _void_as_in_c() -> Iterator[None]:
    """Numba's C convention has a void function return a pointer, so it would link with no subroutine."""
    convention = import_module("numba.cuda.core.callconv").CUDACABICallConv
    none, void = import_module("numba.cuda").types.none, import_module("llvmlite.ir").VoidType()

    def get_return_type(self: Any, result: object) -> object:
        return void if result == none else usual["get_return_type"](self, result)

    def return_value(self: Any, builder: Any, value: object) -> object:
        is_void = builder.function.ftype.return_type == void
        return builder.ret_void() if is_void else usual["return_value"](self, builder, value)

    def call_function(self: Any, builder: object, callee: object, result: object, *rest: object) -> object:
        status, value = usual["call_function"](self, builder, callee, result, *rest)
        return status, self.context.get_dummy_value() if result == none else value

    ours = {each.__name__: each for each in (get_return_type, return_value, call_function)}
    with import_module("numba.cuda.compiler").global_compiler_lock:
        usual = {name: getattr(convention, name) for name in ours}
        try:
            for name, method in ours.items():
                setattr(convention, name, method)
            yield
        finally:
            for name, method in usual.items():
                setattr(convention, name, method)


def load_numba(
    function: Callable[..., object],
    signature: object,
    *,
    device: bool | None = None,
    libraries: Sequence[ctypes.CDLL] = (),
    mode: int = ctypes.RTLD_LOCAL,
    name: str | None = None,
    **options: object,
) -> Library:
    """Compile a kernel, or with `device` a device function with C's convention, and load it as `load_device_code` does.

    The function may be plain or under `cuda.jit`, and keeps its name. `options` go to `numba.cuda.compile_ptx`.
    """
    cuda = import_module("numba.cuda")
    decorated = getattr(function, "targetoptions", {})
    options = {
        key: decorated[key] for key in ("debug", "fastmath", "launch_bounds", "lineinfo") if decorated.get(key)
    } | options
    device = bool(decorated.get("device")) if device is None else device
    function = getattr(function, "py_func", function)
    name = name or function.__name__
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"device code cannot be named {name!r}: give it a `name`")
    if options.get("debug"):
        raise ValueError(f"only Numba's own launches raise what `{name}` would with `debug`: use `lineinfo` instead")
    current = _devices.current_device()
    if current.kind != "nvidia":
        raise _native.Error(f"`{name}` is CUDA code, which the {current.kind} device cannot run", "unsupported")
    if device:
        options |= {"device": True, "abi": "c", "abi_info": {"abi_name": name}}
    with _void_as_in_c():
        ptx, _ = cuda.compile_ptx(function, signature, cc=divmod(current.sm, 10), **options)
    for mangled in re.findall(r"\.entry\s+([\w$]+)", ptx):
        ptx = ptx.replace(mangled, name)
    library = load_device_code(ptx, libraries=libraries, mode=mode, name=f"Numba's {name}")
    if not device:
        parameters = import_module("numba.cuda.core.sigutils").normalize_signature(signature)[0]
        library._kernel_makers[name] = functools.partial(_NumbaKernel, parameters=parameters, types=cuda.types)
    return library
