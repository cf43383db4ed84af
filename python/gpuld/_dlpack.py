"""DLPack's tensor structure. gpuld leaves capsules unconsumed, so their makers free them."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object

CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
LEGACY_STREAM = 1
NUMPY_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}

_VERSIONED_HEADER_SIZE = 32


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_name_of = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def tensor_in(capsule: object) -> Tensor:
    """Valid while the capsule lives."""
    name = _name_of(capsule)
    offset = {b"dltensor": 0, b"dltensor_versioned": _VERSIONED_HEADER_SIZE}[name]
    return Tensor.from_address(_pointer_of(capsule, name) + offset)
