"""Adds a multiple of one vector to another, on the GPU."""

import gpuld  # noqa: F401 - loads the runtime, wherever pip has put it

from ._core import saxpy  # type: ignore[import-not-found]

__all__ = ["saxpy"]
