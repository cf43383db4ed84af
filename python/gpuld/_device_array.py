"""The device copy of a host array, as other libraries see it."""

import contextlib
import ctypes
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _devices, _dlpack, _native

_NO_ORDERING = -1


def _end_loan(loan: ctypes.c_void_p, _host: object) -> None:
    with contextlib.suppress(_native.Error):  # after a fault or a fork, there is nothing to give the memory back to
        if loan:
            _native.loan_end(loan)


class DeviceArray:
    """Speaks DLPack and, on a GPU, `__cuda_array_interface__`. Made by `device_array`."""

    def __init__(self, host: NDArray[Any]) -> None:
        self.shape, self.strides, self.dtype, self.nbytes = host.shape, host.strides, host.dtype, host.nbytes
        self.read_only = not host.flags.writeable
        self.device = _devices.current()
        address, self._loan = ctypes.c_void_p(), ctypes.c_void_p()
        if host.size:
            # On the host device the memory is the array's own.
            weakref.finalize(self, _end_loan, self._loan, host).atexit = False
            _native.loan_begin(b"gpuld.device_array", host.ctypes.data, host.nbytes, address, self._loan)
        self.address = address.value or 0

    def __repr__(self) -> str:
        kind, number = self.device
        return f"<gpuld.DeviceArray {self.shape} {self.dtype} at {self.address:#x} on {kind} device {number}>"

    def _interface(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self.address, self.read_only),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
        }

    def _order(self, stream: int | None) -> None:
        if self._loan:
            _native.loan_order_stream(self._loan, None if stream == _dlpack.LEGACY_STREAM else stream)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device[0] != "nvidia":
            raise AttributeError(f"an array on the {self.device[0]} device is not CUDA memory: use numpy.from_dlpack")
        self._order(_dlpack.LEGACY_STREAM)
        return {**self._interface(), "stream": _dlpack.LEGACY_STREAM}

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self.device
        return (_dlpack.CUDA, number) if kind == "nvidia" else (_dlpack.CPU, 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = self.__dlpack_device__()
        if copy or (dl_device is not None and tuple(dl_device) != device):
            raise BufferError("a DeviceArray is only shared, never copied: use gpuld.update_host")
        if stream not in {None, _NO_ORDERING} and (device[0] == _dlpack.CPU or stream == 0):
            raise ValueError(f"DLPack does not allow stream {stream} on the {self.device[0]} device")
        if stream != _NO_ORDERING:
            self._order(stream)
        # NumPy builds the capsule, and its deleter lets go of this object. Only the device is left to fill in.
        disguised = np.asarray(_Disguise(self)) if self.address else np.empty(self.shape, self.dtype)
        capsule = disguised.__dlpack__(max_version=max_version) if max_version else disguised.__dlpack__()
        tensor = _dlpack.tensor_in(capsule)
        tensor.data = self.address
        tensor.device_type, tensor.device_id = device
        return capsule


class _Disguise:
    """Device memory passed off as the host's, for a NumPy array that is never read."""

    def __init__(self, array: DeviceArray) -> None:
        self.array = array
        self.__array_interface__ = array._interface()
