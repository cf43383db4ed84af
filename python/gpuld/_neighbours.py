"""What other libraries in the process hold of the GPUs' memory. None is imported or started for this."""

import contextlib
import sys
from typing import Any


def _of_torch(torch: Any) -> tuple[int, int]:
    numbers = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
    return sum(map(torch.cuda.memory_reserved, numbers)), sum(map(torch.cuda.memory_allocated, numbers))


def _of_cupy(cupy: Any) -> tuple[int, int]:
    pool = cupy.get_default_memory_pool()
    return pool.total_bytes(), pool.used_bytes()


_POOLS = (
    ("torch", "PyTorch", _of_torch, "torch.cuda.empty_cache()"),
    ("cupy", "CuPy", _of_cupy, "cupy.get_default_memory_pool().free_all_blocks()"),
)


def memory_notes() -> str:
    """Lines for the end of an error's message."""
    notes = ""
    for name, title, measure, remedy in _POOLS:
        held = used = 0
        with contextlib.suppress(Exception):  # the error at hand is the one to report
            held, used = measure(sys.modules[name])
        if held:
            notes += f"\n  {title:10} holds {held} bytes, of which {remedy} can free up to {held - used}"
    if "jax" in sys.modules:
        notes += f"\n  {'JAX':10} takes most of a GPU at its first use, unless XLA_PYTHON_CLIENT_PREALLOCATE is false"
    return notes
