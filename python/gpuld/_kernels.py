"""Launches a library's CUDA kernels as CuPy does its own.

A launch whose arrays are all CuPy's, or all PyTorch's, reads only their addresses and goes into that library's current
stream. Any other takes each array through its protocols, and goes into the stream of gpuld's synchronous constructs.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arguments import Parameter, Plan
from ._arrays import memory_of
from ._data import data
from ._device_array import DeviceArray
from ._library import Library
from ._native import launch_by_plan

Sizes = int | Sequence[int]


def _handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    return int(getattr(stream, "ptr", getattr(stream, "cuda_stream", stream)))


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
        self._plans: list[Plan] = []
        self._newest_plan = 0  # its address

    def __repr__(self) -> str:
        return f"<gpuld.Kernel {self.name} of {self._library._name}>"

    def _add_plan(self, arguments: Sequence[object]) -> None:
        if len(arguments) != len(self._parameters):
            raise TypeError(f"`{self.name}` takes {len(self._parameters)} arguments, and was given {len(arguments)}")
        plan = Plan(self._handle, self._parameters, arguments)
        self._plans.append(plan)  # if threads race, one may drop out of the chain, and is then made again
        plan.record.next = self._newest_plan
        self._newest_plan = ctypes.addressof(plan.record)

    def __call__(
        self, grid: Sizes, block: Sizes, args: Sequence[object] = (), *, shared_mem: int = 0, stream: object = None
    ) -> None:
        """Queue the kernel. `stream` is a CuPy or PyTorch stream or a CUstream, by default that of the arrays."""
        if self._library._is_closed:
            raise self._library._closed_error()
        if stream is None:
            problem = launch_by_plan(self._newest_plan, grid, block, args, shared_mem)
        else:
            problem = launch_by_plan(self._newest_plan, grid, block, args, shared_mem, _handle_of(stream))
        if not problem:
            return
        if problem == _native.NO_PLAN:
            self._add_plan(args)
            Kernel.__call__(self, grid, block, args, shared_mem=shared_mem, stream=stream)
        elif problem == _native.NOT_IN_PLACE:
            self._launch_on_any_arrays(grid, block, args, shared_mem, stream)
        elif problem == _native.BAD_SIZES:
            raise ValueError(
                f"cannot launch a grid of {grid!r} with blocks of {block!r} and {shared_mem!r} bytes of shared memory: "
                "a grid or block is one to three integers, and none may be negative or pass 32 bits"
            )
        else:
            parameter = self._parameters[problem - 1]
            raise OverflowError(
                f"{parameter.title} is {args[problem - 1]}, which does not fit in {parameter.size} bytes"
            )

    def _launch_on_any_arrays(
        self, grid: Sizes, block: Sizes, args: Sequence[object], shared_mem: int, stream: object
    ) -> None:
        types = [*map(type, args)]
        plan = next(each for each in self._plans if each.types == types)
        memories = {index: memory_of(args[index]) for index in plan.arrays}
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
