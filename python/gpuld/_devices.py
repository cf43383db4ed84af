"""Devices, and the work that they have done."""

import ctypes
import functools
import json
import os
import subprocess
from dataclasses import dataclass
from typing import Literal, cast, get_args

from . import _native

Kind = Literal["nvidia", "checked", "emulated", "host"]


@dataclass(frozen=True)
class Device:
    kind: Kind
    number: int
    name: str
    memory: int
    """In bytes."""
    sm: int
    """90 for compute capability 9.0; 0 unless it is a GPU."""


@dataclass(frozen=True)
class Counters:
    """Subtract two readings for the work between them."""

    launches: int
    bytes_to_device: int
    bytes_to_host: int

    def __sub__(self, earlier: "Counters") -> "Counters":
        return Counters(
            self.launches - earlier.launches,
            self.bytes_to_device - earlier.bytes_to_device,
            self.bytes_to_host - earlier.bytes_to_host,
        )


def current() -> tuple[Kind, int]:
    kind, number = ctypes.c_char_p(), ctypes.c_int()
    _native.device_current(kind, number)
    return cast(Kind, (kind.value or b"").decode()), number.value


def _describe(kind: Kind, number: int) -> Device:
    record = _native.DeviceRecord()
    _native.device_describe(kind.encode(), number, record)
    return Device(kind, number, record.name.decode(), record.memory, record.sm)


@functools.cache
def _gpus_seen_by_child(_environment: frozenset[tuple[str, str]]) -> list[Device]:
    report = subprocess.run([_native.PREFIX / "bin" / "gpuld", "info", "--json"], capture_output=True, check=False)
    return [
        Device("nvidia", number, gpu["name"], gpu["memory"], int(gpu["architecture"].removeprefix("sm_")))
        for number, gpu in enumerate(json.loads(report.stdout)["gpus"])
    ]


def _of_kind(kind: Kind) -> list[Device]:
    may_use_gpus = os.environ.get("GPULD_DEVICE", "").strip().lower() not in get_args(Kind)[1:]
    if kind == "nvidia" and may_use_gpus and not _native.has_started_cuda():
        return _gpus_seen_by_child(frozenset(os.environ.items()))
    return [_describe(kind, number) for number in range(_native.device_count(kind.encode()))]


def devices() -> list[Device]:
    """The devices that this process may use, with the host last. It does not start CUDA, so a fork may follow."""
    return [device for kind in get_args(Kind) for device in _of_kind(kind)]


def current_device() -> Device:
    """Where this thread's regions run."""
    return _describe(*current())


def set_device(device: Device | int) -> None:
    """Choose this thread's device. A number picks among devices of the current kind."""
    kind, number = (device.kind, device.number) if isinstance(device, Device) else (current()[0], device)
    _native.device_select(kind.encode(), number)


def wait() -> None:
    """Wait for all of the current device's queues."""
    _native.wait()


def empty_pool() -> int:
    """Free the memory that gpuld keeps for reuse, on every GPU. Gives the number of bytes."""
    freed = ctypes.c_uint64()
    _native.empty_pool(freed)
    return freed.value


def counters(kind: Kind | None = None) -> Counters:
    """The work that all devices of a kind, by default the current one, have been given by gpuld in this process."""
    values = (ctypes.c_uint64 * 3)()
    _native.counters_read((kind or current()[0]).encode(), values)
    return Counters(*values)
