"""Guards the routines of an f2py module. Its wrappers call each through a table, and then look for an exception."""

import ctypes
import types
from ctypes import POINTER, c_char_p, c_int, c_ssize_t, c_void_p

from . import _native

_ROUTINE = -1
_MOST_DIMENSIONS = 40


class _Definition(ctypes.Structure):
    """f2py's FortranDataDef."""

    _fields_ = (
        ("name", c_char_p),
        ("rank", c_int),
        ("dimensions", c_ssize_t * _MOST_DIMENSIONS),
        ("type", c_int),
        ("element_size", c_int),
        ("address", c_void_p),
        ("wrapper", c_void_p),
        ("documentation", c_char_p),
    )


class _Object(ctypes.Structure):
    """What follows the header of a PyFortranObject, which is one routine or a Fortran module."""

    _fields_ = (("count", c_int), ("definitions", POINTER(_Definition)))


_stubs: set[int] = set()


def raising(module: types.ModuleType) -> types.ModuleType:
    """Have every routine of an f2py module raise `Error` where it would end the process. Gives the module."""
    objects = [each for each in vars(module).values() if type(each).__name__ == "fortran"]
    if not objects:
        raise TypeError(f"{module.__name__} has no routines from f2py; gpuld.h serves other kinds of extension module")
    for each in objects:
        table = _Object.from_address(id(each) + object.__basicsize__)
        for definition in table.definitions[: table.count]:
            if definition.rank == _ROUTINE and definition.address and definition.address not in _stubs:
                definition.address = _native.raising(definition.address)
                _stubs.add(definition.address)
    return module
