"""What a script given to `Device.python` can use. It runs in a Python that has loaded no offload runtime."""

import _ctypes
import ctypes
import importlib
import os
import sys
import types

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


class Driver(ctypes.CDLL):
    """libcuda.so.1. The methods after `context` are for the fake one."""

    def __init__(self):
        super().__init__("libcuda.so.1")

    def enter(self, number):
        """Make a GPU's primary context current, as another CUDA user in the process would."""
        device, context = ctypes.c_int(), ctypes.c_void_p()
        expect(self.cuInit(0), 0)
        expect(self.cuDeviceGet(ctypes.byref(device), number), 0)
        expect(self.cuDevicePrimaryCtxRetain(ctypes.byref(context), device), 0)
        expect(self.cuCtxPushCurrent_v2(context), 0)
        return device

    def context(self):
        context = ctypes.c_void_p()
        expect(self.cuCtxGetCurrent(ctypes.byref(context)), 0)
        return context.value

    def calls(self, function="*"):
        return self.fake_cuda_calls(function.encode())

    def compiles(self):
        """How many images and parts have been made, by the driver's linker or by its compiler alone."""
        return self.calls("cuLinkComplete") + self.calls("nvPTXCompilerCompile")

    def alive(self, kind):
        """How many there are of: memory, pinned, stream, event, link, library, kernel or variable."""
        return self.fake_cuda_alive(kind.encode())

    def launches(self):
        self.fake_cuda_launches.restype = ctypes.c_char_p
        found = []
        for line in self.fake_cuda_launches().decode().splitlines():
            name, *words = line.split()
            device, stream, *sizes = map(int, words)
            found.append(
                types.SimpleNamespace(name=name, device=device, stream=stream, grid=sizes[:3], block=sizes[3:])
            )
        return found


def is_loaded(name):
    with open("/proc/self/maps") as maps:  # noqa: PTH123 - pathlib is slow to import
        return f"/{name}" in maps.read()


def run_checks(name, rules, ignore_values=False):
    library = load(name)
    ctypes.c_int.in_dll(library, "values_are_ignored").value = ignore_values
    met = ctypes.c_int.in_dll(library, "expectations_met")
    for rule in rules:
        met.value = 0
        print(rule, flush=True)
        library[f"check_{rule}"]()
        assert met.value > 0, f"{rule} expected nothing"


def run_script(script, names):
    try:
        exec(compile(script, "script", "exec"), names)
    except Exception:
        import traceback  # noqa: PLC0415 - costs as much as the rest of start-up

        for number, line in enumerate(script.splitlines(), 1):
            print(f"{number:3} {line}", file=sys.stderr)
        traceback.print_exc()  # last, since a failure shows only the end
        sys.exit(FAILED)


class raises:  # named as in pytest
    """`with raises(ValueError, "part of the message") as caught:`, after which `caught.error` is the exception."""

    def __init__(self, kind, text=""):
        self.kind, self.text = kind, text

    def __enter__(self):
        return self

    def __exit__(self, kind, error, _):
        assert isinstance(error, self.kind) and self.text in str(error), f"got {error!r}, wanted {self.text!r}"
        self.error = error.with_traceback(None)
        return True
