"""Data directives for arrays, and the present table."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import _devices, _native
from ._arrays import Memory, host_array, memory_of
from ._device_array import DeviceArray
from ._native import COPY, COPYIN, COPYOUT, CREATE, PRESENT

Arrays = object
"""One array, or a list or tuple of them."""


@dataclass(frozen=True)
class Mapping:
    host: int
    device: int
    size: int
    structured: int
    """How many open constructs hold it."""
    dynamic: int
    """How many entries have had no exit."""
    name: str
    """Of the variable in a directive, or empty."""
    origin: str
    """The file and line, or the routine, that mapped it."""


class _Keeper:
    """Holds each array for as long as it is mapped. Otherwise a new array at its address would seem present."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._owners: dict[tuple[tuple[str, int], int, int], object] = {}
        self._next_sweep = 0

    def keep(self, memories: list[Memory]) -> None:
        device = _devices.current()
        if device[0] == "host":
            return
        with self._lock:
            self._owners.update(((device, each.address, each.size), each.owner) for each in memories if each.on_host)
            # A library may unmap an array without this module hearing of it.
            if len(self._owners) > self._next_sweep:
                self.release(None)

    def release(self, unmapped: list[Memory] | None) -> None:
        """Let go of the arrays that are now absent, among those that overlap `unmapped`, or among all."""
        current = _devices.current()
        with self._lock:
            for key in list(self._owners):
                device, address, size = key
                touched = unmapped is None or any(-each.size < each.address - address <= size for each in unmapped)
                if device == current and touched and not _device_address(address, size):
                    self._owners.pop(key, None)
            if unmapped is None:
                self._next_sweep = 2 * len(self._owners)


_keeper = _Keeper()


def _device_address(host: int, size: int) -> int | None:
    address = ctypes.c_void_p()
    _native.device_address(host, size, address)
    return address.value


def _gather(clauses: dict[int, Arrays]) -> tuple[list[Memory], tuple[Any, int]]:
    """The arrays' memory, and the C API's two arguments for it."""
    memories, items = [], []
    for clause, arrays in clauses.items():
        for array in arrays if isinstance(arrays, list | tuple) else (arrays,):
            memory = memory_of(array)
            if memory.read_only and clause in {COPYOUT, COPY}:
                raise ValueError("the array is read-only, so nothing can be copied out to it")
            memories.append(memory)
            if memory.on_host:
                items.append(_native.Item(memory.address, memory.size, clause))
    return memories, ((_native.Item * len(items))(*items), len(items))


@contextlib.contextmanager
def data(
    *, copyin: Arrays = (), copyout: Arrays = (), copy: Arrays = (), create: Arrays = (), present: Arrays = ()
) -> Iterator[None]:
    """Keep arrays on the device for a `with` block, as `acc data` does. If the block raises, nothing is copied out."""
    memories, items = _gather({COPYIN: copyin, COPYOUT: copyout, COPY: copy, CREATE: create, PRESENT: present})
    region = ctypes.c_void_p()
    _native.region_begin(b"gpuld.data", *items, region)
    try:
        _keeper.keep(memories)
        yield
    except BaseException:
        with contextlib.suppress(_native.Error):  # the first failure is the one to report
            _native.region_end(region, False)
            _keeper.release(memories)
        raise
    _native.region_end(region, True)
    _keeper.release(memories)


def enter_data(*, copyin: Arrays = (), create: Arrays = ()) -> None:
    """Map arrays until a matching `exit_data`. They stay alive while they are mapped."""
    memories, items = _gather({COPYIN: copyin, CREATE: create})
    _native.enter_data(b"gpuld.enter_data", *items)
    _keeper.keep(memories)


def exit_data(*, copyout: Arrays = (), delete: Arrays = (), finalize: bool = False) -> None:
    """Undo one `enter_data`, or with `finalize` all of them. Only the last exit copies out."""
    memories, items = _gather({COPYOUT: copyout, CREATE: delete})
    _native.exit_data(b"gpuld.exit_data", *items, finalize)
    _keeper.release(memories)


def update_device(*arrays: object) -> None:
    """Copy present arrays, or contiguous parts of them, to the device."""
    _memories, items = _gather({COPYIN: arrays})
    _native.update(b"gpuld.update_device", *items)


def update_host(*arrays: object) -> None:
    """Copy present arrays, or contiguous parts of them, from the device."""
    _memories, items = _gather({COPYOUT: arrays})
    _native.update(b"gpuld.update_host", *items)


def is_present(array: object) -> bool:
    memory = memory_of(array)
    return not memory.on_host or _device_address(memory.address, memory.size) is not None


def device_array(array: object) -> DeviceArray:
    """The device copy of a present array, for `cupy.asarray`, `torch.from_dlpack` or a `deviceptr` argument.

    The memory lasts as long as the result or any view of it. Once the array is unmapped, it is no longer its copy.
    """
    return DeviceArray(host_array(array))


def _mapping_of(row: _native.MappingRecord) -> Mapping:
    origin = row.origin.decode(errors="replace") + (f":{row.line}" if row.line else "")
    name = row.name.decode(errors="replace")
    return Mapping(row.host, row.device, row.size, row.structured, row.dynamic, name, origin)


def present_table() -> list[Mapping]:
    """What is mapped on the current device, by any library, in the order of host addresses."""
    rows, count = ctypes.POINTER(_native.MappingRecord)(), ctypes.c_size_t()
    _native.present_table(rows, count)
    try:
        return [_mapping_of(rows[index]) for index in range(count.value)]
    finally:
        _native.free(rows)
