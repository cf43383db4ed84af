"""What tests import; conftest.py shows how to use it."""

from .devices import Device, driver_with_no_compiler, each_check, gpu_is_present
from .projects import ARRAYS, FAKE_CUDA, PREFIX, ROOT, Project, checks, library, shell

__all__ = [
    "ARRAYS",
    "FAKE_CUDA",
    "PREFIX",
    "ROOT",
    "Device",
    "Project",
    "checks",
    "driver_with_no_compiler",
    "each_check",
    "gpu_is_present",
    "library",
    "shell",
]
