"""Finds the memory of an array from any library, and never copies it."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _devices, _dlpack, _native
from ._device_array import DeviceArray

_HOST_TYPES = (_dlpack.CPU, _dlpack.CUDA_HOST)


class Memory(NamedTuple):
    address: int
    size: int
    element: str
    """NumPy's kind and size, such as "f8"."""
    read_only: bool
    on_host: bool
    owner: object


def is_array(value: object) -> bool:
    protocols = ("__dlpack__", "__array_interface__", "__cuda_array_interface__")
    return any(hasattr(value, name) for name in protocols) and not isinstance(value, np.generic)


def _not_contiguous(shape: Sequence[int], strides: Sequence[int]) -> ValueError:
    return ValueError(
        f"the array is not contiguous: its shape is {tuple(shape)} and its strides are {tuple(strides)} bytes; "
        "pass a contiguous copy, or the whole array"
    )


def _is_dense(shape: Sequence[int], strides: Sequence[int], step: int) -> bool:
    for extent, stride in zip(shape, strides, strict=True):
        if extent != 1 and stride != step:
            return False
        step *= extent
    return True


def _contiguous_size(shape: Sequence[int], strides: Sequence[int] | None, itemsize: int) -> int:
    size = math.prod(shape) * itemsize
    if (
        size
        and strides
        and not (_is_dense(shape, strides, itemsize) or _is_dense(shape[::-1], strides[::-1], itemsize))
    ):
        raise _not_contiguous(shape, strides)
    return size


def _require_device(kind: str, number: int | None) -> None:
    """A number of None stands for any device of the kind."""
    current_kind, current_number = _devices.current()
    if kind != current_kind or number not in {None, current_number}:
        where = f"{kind} device {number}" if number is not None else "a GPU"
        raise ValueError(
            f"the array is on another device: it is on {where}, and gpuld is using {current_kind} device "
            f"{current_number}; move the array, or call gpuld.set_device"
        )


def _is_on_gpu(array: Any) -> bool:
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] not in _HOST_TYPES
    return hasattr(array, "__cuda_array_interface__")


class _Writable:
    def __init__(self, view: NDArray[Any]) -> None:
        self.view = view
        self.__array_interface__ = {**view.__array_interface__, "data": (view.ctypes.data, False)}


def _view_by_dlpack(array: Any) -> NDArray[Any]:
    """NumPy makes all that comes by DLPack before 1.0 read-only, though that form is only for writable memory."""
    view = np.from_dlpack(array)
    if view.flags.writeable:
        return view
    try:
        array.__dlpack__()
    except BufferError:
        return view
    return np.asarray(_Writable(view))


def _numpy_view(array: Any) -> NDArray[Any]:
    if isinstance(array, np.ndarray):
        return array
    if isinstance(array, np.generic):
        raise TypeError("a NumPy scalar has no address of its own: pass an array of one element")
    if isinstance(array, DeviceArray) or _is_on_gpu(array):
        raise ValueError("the array is in device memory already: pass a host array")
    if hasattr(array, "__array_interface__"):
        return np.asarray(array)
    if hasattr(array, "__dlpack__"):
        return _view_by_dlpack(array)
    try:
        return np.asarray(memoryview(array))
    except TypeError:
        raise TypeError(f"a {type(array).__name__} is not an array") from None


def host_array(array: object) -> NDArray[Any]:
    """A contiguous NumPy view."""
    view = _numpy_view(array)
    if not view.flags.forc:
        raise _not_contiguous(view.shape, view.strides)
    if view.dtype.hasobject:
        raise TypeError("an array of Python objects cannot be used on a device")
    return view


def _from_dlpack(array: Any) -> Memory:
    device_type, number = array.__dlpack_device__()
    if device_type not in {_dlpack.CUDA, _dlpack.CUDA_MANAGED}:
        raise ValueError(f"the array is on another device: its DLPack device type is {int(device_type)}, not CUDA")
    _require_device("nvidia", number if device_type == _dlpack.CUDA else None)
    capsule = array.__dlpack__(stream=_dlpack.LEGACY_STREAM)
    tensor = _dlpack.tensor_in(capsule)
    itemsize = tensor.bits * tensor.lanes // 8
    strides = [stride * itemsize for stride in tensor.strides[: tensor.ndim]] if tensor.strides else None
    size = _contiguous_size(tensor.shape[: tensor.ndim], strides, itemsize)
    element = f"{_dlpack.NUMPY_KINDS.get(tensor.code, 'V')}{itemsize}"
    return Memory((tensor.data or 0) + tensor.byte_offset, size, element, False, False, capsule)


def _from_cuda_interface(array: Any) -> Memory:
    interface = array.__cuda_array_interface__
    (address, read_only), dtype, stream = interface["data"], np.dtype(interface["typestr"]), interface.get("stream")
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be used on a device")
    if stream == 0:
        raise ValueError("the array's __cuda_array_interface__ names stream 0, which the protocol forbids")
    size = _contiguous_size(interface["shape"], interface.get("strides"), dtype.itemsize)
    _require_device("nvidia", None)
    gpu = ctypes.c_int()
    _native.gpu_of(address, gpu)
    _require_device("nvidia", gpu.value if gpu.value >= 0 else None)
    if stream not in {None, _dlpack.LEGACY_STREAM}:
        _native.follow_stream(stream)
    return Memory(address, size, f"{dtype.kind}{dtype.itemsize}", read_only, False, array)


def memory_of(array: object) -> Memory:
    """For a GPU array, this also puts gpuld's later work after what its library has queued."""
    if isinstance(array, DeviceArray):
        _require_device(*array.device)
        element = f"{array.dtype.kind}{array.dtype.itemsize}"
        return Memory(array.address, array.nbytes, element, array.read_only, False, array)
    if not isinstance(array, np.ndarray) and _is_on_gpu(array):
        # PyTorch names its stream only through DLPack.
        return _from_dlpack(array) if hasattr(array, "__dlpack__") else _from_cuda_interface(array)
    view = host_array(array)
    element = f"{view.dtype.kind}{view.itemsize}" if view.dtype.isnative else view.dtype.str
    return Memory(view.ctypes.data, view.nbytes, element, not view.flags.writeable, True, view)


class Pointer(ctypes.c_void_p):
    owner: object


def pointer_to(memory: Memory) -> ctypes.c_void_p:
    result = Pointer(memory.address)
    result.owner = memory.owner
    return result


def pointer(array: object) -> ctypes.c_void_p:
    """The address of a host or GPU array, for a function that `load` did not give. It keeps the array alive.

    Take it afresh for each call: that is what orders the call after the array's stream.
    """
    return pointer_to(memory_of(array))
