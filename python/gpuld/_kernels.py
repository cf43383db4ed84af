"""Launches a library's CUDA kernels as CuPy does its own.

A launch whose arrays are all CuPy's, or all PyTorch's, reads only their addresses and goes into that library's current
stream. Any other takes each array through its protocols, and goes into the stream of gpuld's synchronous constructs.
"""

import ctypes
import functools
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _native
from ._arguments import Layout, Parameter
from ._arrays import memory_of
from ._data import data
from ._device_array import DeviceArray
from ._library import Library
from ._native import kernel_launch

Sizes = int | Sequence[int]
Reader = Callable[[list[int], list[Any]], tuple[int, int] | None]
"""Replaces the arrays at some indices with their addresses, and gives their GPU and stream. None if it cannot."""

_MOST_LAYOUTS = 64
_ANY_GPU = -1
_NO_PLACE = (_ANY_GPU, 0)


def _cupy_reader(cupy: Any) -> Reader:
    current_stream = cupy.cuda.get_current_stream

    def read(indices: list[int], values: list[Any]) -> tuple[int, int] | None:
        gpu = values[indices[0]].data.device_id
        for index in indices:
            array = values[index]
            memory = array.data
            if memory.device_id != gpu or not (array._c_contiguous or array.flags.forc):  # `flags` is slow
                return None
            values[index] = memory.ptr
        return gpu, current_stream(gpu).ptr

    return read


def _torch_reader(torch: Any) -> Reader:
    def read(indices: list[int], values: list[Any]) -> tuple[int, int] | None:
        gpu = values[indices[0]].get_device()
        for index in indices:
            tensor = values[index]
            if not tensor.is_cuda or tensor.get_device() != gpu or not tensor.is_contiguous():
                return None
            values[index] = tensor.data_ptr()
        return gpu, torch._C._cuda_getCurrentRawStream(gpu)  # the public call costs as much as a launch

    return read


def _reader_for(arguments: Sequence[object], indices: list[int]) -> Reader | None:
    """None if the arguments belong to no stream."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    if not indices:
        has_pointers = cupy and any(isinstance(each, cupy.cuda.MemoryPointer) for each in arguments)
        return (lambda *_: (_ANY_GPU, cupy.cuda.get_current_stream().ptr)) if cupy and has_pointers else None
    if cupy and all(isinstance(arguments[index], cupy.ndarray) for index in indices):
        return _cupy_reader(cupy)
    if torch and all(isinstance(arguments[index], torch.Tensor) for index in indices):
        return _torch_reader(torch)
    return lambda *_: None


def _handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    return int(getattr(stream, "ptr", getattr(stream, "cuda_stream", stream)))


def _three(sizes: Sizes) -> tuple[int, ...]:
    given = tuple(sizes) if isinstance(sizes, Sequence) else (sizes,)
    return (*given, 1, 1)[:3] if 1 <= len(given) <= 3 else ()


@functools.lru_cache(maxsize=1024)
def _pack_launch(grid: Sizes, block: Sizes, shared_size: int, gpu: int, stream: int) -> bytes:
    """Gives a gpuld_launch."""
    try:
        return struct.pack("7IiP", *_three(grid), *_three(block), shared_size, gpu, stream)
    except struct.error:
        raise ValueError(
            f"cannot launch a grid of {grid!r} with blocks of {block!r} and {shared_size!r} bytes of shared memory: "
            "a grid or block is one to three integers, and none may be negative or pass 32 bits"
        ) from None


class Kernel:
    """A `__global__` function of a library. Made by `kernel`."""

    def __init__(self, library: Library, name: str) -> None:
        self.name, self._library = name, library
        self._handle, count = ctypes.c_void_p(), ctypes.c_size_t()
        _native.kernel_find(library._handle, name.encode(), self._handle)
        self._parameters = [
            Parameter(each.offset, each.size, each.kind, f"argument {number} of `{name}`")
            for number, each in enumerate(_native.kernel_parameters(self._handle, count)[: count.value], 1)
        ]
        self._layouts: dict[tuple[type, ...], tuple[Layout, Reader | None]] = {}

    def __repr__(self) -> str:
        return f"<gpuld.Kernel {self.name} of {self._library._name}>"

    def _lay_out(self, arguments: Sequence[object]) -> tuple[Layout, Reader | None]:
        if len(arguments) != len(self._parameters):
            raise TypeError(f"`{self.name}` takes {len(self._parameters)} arguments, and was given {len(arguments)}")
        layout = Layout(self._parameters, arguments)
        found = layout, _reader_for(arguments, layout.arrays)
        if len(self._layouts) < _MOST_LAYOUTS:
            self._layouts[(*map(type, arguments),)] = found
        return found

    def __call__(
        self, grid: Sizes, block: Sizes, args: Sequence[object] = (), *, shared_mem: int = 0, stream: object = None
    ) -> None:
        """Queue the kernel. `stream` is a CuPy or PyTorch stream or a CUstream, by default that of the arrays."""
        if self._library._is_closed:
            raise self._library._closed_error()
        layout, read = self._layouts.get((*map(type, args),)) or self._lay_out(args)
        values = [*args]
        for index, convert in layout.conversions:
            values[index] = convert(values[index])
        place = read(layout.arrays, values) if read else _NO_PLACE
        if not place:
            self._launch_on_any_arrays(grid, block, args, shared_mem, stream)
            return
        gpu, handle = place
        if stream is not None:
            handle = _handle_of(stream)
        try:
            launch = _pack_launch(grid, block, shared_mem, gpu, handle)
        except TypeError:  # a list cannot be a key
            launch = _pack_launch.__wrapped__(grid, block, shared_mem, gpu, handle)
        try:
            arguments = layout.pack(*values)
        except struct.error:
            arguments = layout.pack_unsigned(values)
        if error := kernel_launch(self._handle, launch, arguments):
            raise _native.exception_of(error)

    def _launch_on_any_arrays(
        self, grid: Sizes, block: Sizes, args: Sequence[object], shared_mem: int, stream: object
    ) -> None:
        layout, _ = self._layouts.get((*map(type, args),)) or self._lay_out(args)
        memories = {index: memory_of(args[index]) for index in layout.arrays}
        # The largest go first, so that a part of an array shares its device copy.
        on_host = sorted((each for each in memories.values() if each.on_host), key=lambda each: -each.size)
        values, handle = [*args], 0 if stream is None else _handle_of(stream)
        with data(
            copy=[each.owner for each in on_host if not each.read_only],
            copyin=[each.owner for each in on_host if each.read_only],
        ):
            for index, memory in memories.items():
                values[index] = address = ctypes.c_void_p(memory.address)
                if memory.on_host:
                    _native.device_address(memory.address, memory.size, address)
            Kernel.__call__(self, grid, block, values, shared_mem=shared_mem, stream=handle)
            _native.follow_stream(handle)
        # No protocol says how to have an array's own stream follow the kernel.
        if stream is None and not all(each.on_host or type(each.owner) is DeviceArray for each in memories.values()):
            _native.wait()


def kernel(library: Library, name: str) -> Kernel:
    """Link a library and give one of its CUDA kernels, named as in its source: "scale" or "scale<float>"."""
    if library._is_closed or name not in library._kernels:
        library._kernels[name] = library._kernel_makers.get(name, Kernel)(library, name)
    found: Kernel = library._kernels[name]
    return found
