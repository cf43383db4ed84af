"""What a script given to `Device.python` can use. It runs in a Python that has loaded no offload runtime."""

import _ctypes
import ctypes
import importlib
import os
import sys

SKIPPED = 77
FAILED = 2  # gpuld's own errors exit with 1


class Library(ctypes.CDLL):
    """Functions return doubles unless their `restype` is changed, and take Python floats as doubles."""

    def __init__(self, path, mode):
        super().__init__(path, mode)

        class Function(self._FuncPtr):
            _flags_ = self._func_flags_
            _restype_ = ctypes.c_double

            def __call__(self, *arguments):
                return super().__call__(*(ctypes.c_double(a) if isinstance(a, float) else a for a in arguments))

        self._FuncPtr = Function


def load(name, mode=ctypes.RTLD_LOCAL):
    return Library(f"./{name}", mode)


def unload(library):
    _ctypes.dlclose(library._handle)


def address(function, *arguments):
    """Call a function that returns a pointer."""
    function.restype = ctypes.c_void_p
    return function(*arguments)


def expect(got, wanted):
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def need(module):
    """Import a module, or skip the test."""
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"no {module}", file=sys.stderr, flush=True)
        os._exit(SKIPPED)


def run_checks(name, rules):
    library = load(name)
    met = ctypes.c_int.in_dll(library, "expectations_met")
    for rule in rules:
        met.value = 0
        library[f"check_{rule}"]()
        assert met.value > 0, f"{rule} expected nothing"


def run_script(script, names):
    try:
        exec(compile(script, "script", "exec"), names)
    except Exception:
        import traceback  # noqa: PLC0415 - costs as much as the rest of start-up

        traceback.print_exc()
        for number, line in enumerate(script.splitlines(), 1):
            print(f"{number:3} {line}", file=sys.stderr)
        sys.exit(FAILED)
