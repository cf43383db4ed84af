"""Leaving a GPU's memory, and the choice to fork, to the rest of the process."""

import pytest

from support import Project, library

NOTHING = Project({"empty": ""}, "true")

SCALARS = library(
    "scalars.c",
    """
    #include <complex.h>
    #include <stdbool.h>

    double mixed(float a, double b, long c, short d, bool e, double complex f, float complex g) {
      return a + b + c + d + e + cimag(f) + cimagf(g);
    }
    double by_reference(const int *a, const double *b) { return *a + *b; }
    """,
)


@pytest.mark.devices("emulated")
def test_numpy_scalars_are_arguments(device):
    script = """
        import gpuld, numpy as np
        from ctypes import POINTER, c_bool, c_double, c_float, c_int, c_long, c_short
        lib = gpuld.load("./libscalars.so")
        lib.mixed.restype = lib.by_reference.restype = c_double
        values = np.float32(0.5), np.float64(0.25), np.int64(2**40), np.int16(-3), np.True_
        expect(lib.mixed(*values, np.complex128(10j), np.complex64(20j)), 2**40 + 28.75)
        lib.mixed.argtypes = c_float, c_double, c_long, c_short, c_bool
        expect(lib.mixed(np.float64(1), np.int8(2), *values[2:], np.complex128(0), np.complex64(0)), 2**40 + 1)
        lib.by_reference.argtypes = POINTER(c_int), POINTER(c_double)
        expect(lib.by_reference(np.int64(4), np.float32(0.5)), 4.5)
        with raises(TypeError):
            lib.by_reference(np.float64(4.5), np.float64(0))
        """
    device.python(SCALARS, script)


def test_the_pool_shrinks_once_nothing_is_mapped_and_can_be_emptied(fake):
    script = """
        import gpuld, numpy as np
        expect((gpuld.empty_pool(), is_loaded("libcuda.so")), (0, False))
        small, large = np.empty(1 << 20, "b"), np.empty(64 << 20, "b")
        with gpuld.data(create=small):
            for _ in range(3):
                with gpuld.data(create=large):
                    pass
            expect((Driver().calls("cuMemAlloc"), Driver().alive("memory")), (2, 2))
        expect(Driver().alive("memory"), 1)
        expect((gpuld.empty_pool(), Driver().alive("memory")), (1 << 20, 0))
        """
    fake.python(NOTHING, script, FAKE_CUDA_MEMORY="1G")


def test_running_out_says_how_much_others_hold(fake):
    script = """
        import ctypes, gpuld, numpy as np
        driver = Driver()
        driver.enter(0)
        expect(driver.cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(48 << 20)), 0)
        with raises(gpuld.Error, f"others     {48 << 20} bytes"):
            gpuld.enter_data(create=np.empty(32 << 20, "b"))
        """
    fake.python(NOTHING, script, FAKE_CUDA_MEMORY="64M")


@pytest.mark.devices("nvidia")
def test_running_out_names_pytorch_and_cupy(device):
    script = """
        import gpuld, mmap
        torch, cupy = need("torch"), need("cupy")
        torch.empty(1 << 27, dtype=torch.uint8, device="cuda")
        cupy.empty(1 << 26, "b")
        too_large = mmap.mmap(-1, 2 * gpuld.current_device().memory, prot=mmap.PROT_READ, flags=mmap.MAP_PRIVATE)
        with raises(gpuld.Error, f"PyTorch    holds {1 << 27} bytes, of which torch.cuda.empty_cache()") as caught:
            gpuld.enter_data(create=too_large)
        assert f"CuPy       holds {1 << 26} bytes" in str(caught.error), caught.error
        """
    device.python(NOTHING, script)


@pytest.mark.devices("fake", "nvidia")
def test_listing_devices_does_not_spoil_a_fork(device):
    script = """
        import gpuld, numpy as np
        listed = gpuld.devices()
        expect(listed[0].kind, "nvidia")
        if not (child := os.fork()):
            with gpuld.data(copy=np.ones(4)):
                expect(gpuld.devices(), listed)
            os._exit(0)
        expect(os.waitpid(child, 0)[1], 0)
        """
    device.python(NOTHING, script)
