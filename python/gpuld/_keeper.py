"""Holds each host array for as long as any of it is mapped. Otherwise a new array at its address would seem present.

Ctrl-C can interrupt Python after any call, and at the start of any function. So a caller adds its arrays to `unsettled`
with `+=`, which is no call, and what one `settle` leaves undone the next one does.
"""

import itertools
from collections import deque
from collections.abc import Sequence

import numpy as np

from . import _native
from ._arrays import Memory, Pointer, host_array

unsettled: list[Sequence[object]] = []
"""Arrays, among other arguments of a call, that may have been mapped."""
_tokens = itertools.count(1)
_owners: dict[int, object] = {}

# Where NumPy's `ctypes` and `ctypes.byref` keep what they point to.
_REFERENTS = ("_arr", "_obj")


def _extent(argument: object) -> tuple[int, int] | None:
    if isinstance(argument, Memory):
        return (argument.address, argument.size) if argument.on_host else None
    argument = argument.owner if isinstance(argument, Pointer) else argument
    for name in _REFERENTS:
        argument = getattr(argument, name, argument)
    while isinstance(argument, np.ndarray) and not argument.flags.forc and argument.base is not None:
        argument = argument.base
    try:
        view = host_array(argument)
    except Exception:  # whatever an argument that is no host array raises
        return None
    return view.ctypes.data, view.nbytes


def _watch(arguments: Sequence[object]) -> None:
    for argument in arguments:
        if extent := _extent(argument):
            token = next(_tokens)
            _owners[token] = argument
            _native.watch(*extent, token)


def settle() -> None:
    """Keep the unsettled arrays that are mapped, and let go of those that no longer are."""
    while first := unsettled[:1]:
        _watch(first[0])
        if unsettled and unsettled[0] is first[0]:  # another thread may have been quicker
            del unsettled[0]
    deque(map(_owners.pop, iter(_native.watch_take_ended, 0), itertools.repeat(None)), 0)  # all in C
