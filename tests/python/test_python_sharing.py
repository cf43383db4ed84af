"""Device memory shared through DLPack and the CUDA array interface."""

import pytest

from support.vectors import with_vectors

only_emulated = pytest.mark.devices("emulated")
only_nvidia = pytest.mark.devices("nvidia")
both_orders = pytest.mark.parametrize("first", [True, False], ids=["imported-first", "imported-last"])

# Stand-ins for another library's arrays and streams, over the fake driver.
FOREIGN = """
        from ctypes import byref, c_void_p
        driver = Driver()
        driver.enter(0)
        stream, memory = c_void_p(), c_void_p()
        expect(driver.cuStreamCreate(byref(stream), 1), 0)
        expect(driver.cuMemAlloc_v2(byref(memory), ctypes.c_size_t(64)), 0)
        BUSY = 600

        class Foreign:
            def __init__(self, **changes):
                fields = {"version": 3, "data": (memory.value, False), "shape": (8,), "typestr": "<f8"}
                self.__cuda_array_interface__ = fields | changes
"""


@only_emulated
def test_a_device_array_is_the_device_copy_itself(device):
    script = """
        a = np.asfortranarray(np.arange(6.0).reshape(2, 3))
        with gpuld.data(copy=a):
            before = gpuld.counters()
            there = gpuld.device_array(a)
            view = np.from_dlpack(there)
            vectors.scale_there(there, 6)
            vectors.scale(there, 6)
            expect((view.tolist(), a[1, 2]), ([[0, 4, 8], [12, 16, 20]], 5))
            expect(list(np.from_dlpack(gpuld.device_array(a[:, 1]))), [4, 16])
            view[0, 0] = -1
            expect(gpuld.counters() - before, gpuld.Counters(2, 0, 0))
        expect(a[:, 0].tolist(), [-1, 12])
        expect(np.from_dlpack(gpuld.device_array(np.empty((0, 3), "i2"))).shape, (0, 3))
        """
    with_vectors(device, script)


@only_emulated
def test_a_view_keeps_the_memory_but_not_the_mapping(device):
    script = """
        a, b = np.ones(100_000), np.zeros(100_000)
        with gpuld.data(copyin=a):
            view = np.from_dlpack(gpuld.device_array(a))
        with raises(gpuld.Error, "out of device memory"):
            gpuld.enter_data(copyin=b)
        expect((gpuld.is_present(a), view.sum()), (False, 100_000))
        del view
        gpuld.enter_data(copyin=b)
        """
    with_vectors(device, script, GPULD_EMULATED_MEMORY="1M")


@only_emulated
def test_what_cannot_be_shared_is_refused(device):
    script = """
        a = np.ones(4)
        a.flags.writeable = False
        with raises(gpuld.Error, "the data given to gpuld.device_array is not present"):
            gpuld.device_array(a)
        gpuld.enter_data(copyin=a)
        there = gpuld.device_array(a)
        expect((hasattr(there, "__cuda_array_interface__"), np.from_dlpack(there).flags.writeable), (False, False))
        with raises(BufferError, "never copied"):
            there.__dlpack__(copy=True)
        with raises(ValueError, "stream 7"):
            there.__dlpack__(stream=7)

        class OnGpu:
            __dlpack__ = None
            def __dlpack_device__(self):
                return 2, 0

        with raises(ValueError, "it is on nvidia device 0, and gpuld is using emulated device 0"):
            vectors.scale(OnGpu(), 4)
        """
    with_vectors(device, script)


def test_a_consumers_stream_waits_for_gpulds_queues(fake):
    script = """
        a = np.ones(8)
        gpuld.enter_data(copyin=a)
        there = gpuld.device_array(a)
        vectors.fill_slowly(a, 8, 1)
        there.__dlpack__(stream=-1)
        expect(driver.cuStreamQuery(stream), 0)
        there.__dlpack__(stream=stream.value)
        expect(driver.cuStreamQuery(stream), BUSY)
        gpuld.wait()
        expect((driver.cuStreamQuery(stream), there.__dlpack_device__()), (0, (2, 0)))
        vectors.fill_slowly(a, 8, 1)
        interface = there.__cuda_array_interface__
        expect((interface["stream"], driver.cuStreamQuery(None)), (1, BUSY))
        expect(interface["data"], (gpuld.present_table()[0].device, False))
        """
    with_vectors(fake, FOREIGN + script, FAKE_CUDA_BUSY=1)


def test_gpuld_waits_for_a_producers_stream(fake):
    script = """
        expect(driver.cuMemsetD8Async(memory, 0, ctypes.c_size_t(64), stream), 0)
        expect((gpuld.pointer(Foreign()).value, driver.cuStreamQuery(None)), (memory.value, 0))
        gpuld.pointer(Foreign(stream=stream.value))
        expect(driver.cuStreamQuery(None), BUSY)
        vectors.scale(Foreign(), 8)
        expect((len(driver.launches()), gpuld.counters().bytes_to_device), (1, 0))
        """
    with_vectors(fake, FOREIGN + script, FAKE_CUDA_BUSY=1)


def test_gpu_arrays_are_checked(fake):
    script = """
        a = np.ones((2, 4))
        gpuld.enter_data(copyin=a)
        there, streams = gpuld.device_array(a), []

        class Tensor:
            __dlpack_device__ = there.__dlpack_device__
            def __dlpack__(self, stream):
                streams.append(stream)
                return there.__dlpack__(stream=stream)

        expect((gpuld.pointer(Tensor()).value, streams), (there.address, [1]))
        with raises(ValueError, "not contiguous"):
            vectors.scale(Foreign(shape=(4,), strides=(16,)), 4)
        with raises(ValueError, "read-only"):
            gpuld.update_host(Foreign(data=(memory.value, True)))
        gpuld.set_device(1)
        for array in Foreign(), Tensor(), there:
            with raises(ValueError, "it is on nvidia device 0, and gpuld is using nvidia device 1"):
                vectors.scale(array, 8)
        """
    with_vectors(fake, FOREIGN + script, FAKE_CUDA_DEVICES=2)


@only_nvidia
@both_orders
def test_cupy_round_trip(device, first):
    script = """
        cupy = need("cupy")
        x = cupy.arange(1000.0)
        vectors.scale(x, 1000)
        vectors.scale_there(x[500:], 500)
        expect(x.get().tolist(), [i * (2 if i < 500 else 4) for i in range(1000)])
        expect(gpuld.counters("nvidia"), gpuld.Counters(2, 0, 0))
        with raises(ValueError, "not contiguous"):
            vectors.scale(x[::2], 500)

        a = np.ones((10, 100))
        with gpuld.data(copy=a, present=x):
            for view in cupy.asarray(gpuld.device_array(a)), cupy.from_dlpack(gpuld.device_array(a)):
                expect((view.shape, view.data.ptr), (a.shape, gpuld.present_table()[0].device))
                view += 1
                vectors.scale(a, 1000)
        expect((a.sum(), float(view.sum())), (10_000, 10_000))
        """
    with_vectors(device, script, before="need('cupy').ones(1).sum()" if first else "")


@only_nvidia
@both_orders
def test_pytorch_round_trip(device, first):
    script = """
        torch = need("torch")
        x = torch.arange(1000, dtype=torch.float64, device="cuda")
        vectors.scale(x, 1000)
        vectors.scale_there(x[500:], 500)
        expect(x.tolist(), [i * (2 if i < 500 else 4) for i in range(1000)])
        expect(gpuld.counters("nvidia"), gpuld.Counters(2, 0, 0))
        with raises(ValueError, "not contiguous"):
            vectors.scale(x[::2], 500)

        a = torch.ones(10, 100, dtype=torch.float64)
        with gpuld.data(copy=a, present=x):
            there = gpuld.device_array(a)
            for view in torch.from_dlpack(there), torch.as_tensor(there, device="cuda"):
                expect((view.shape, view.data_ptr()), (a.shape, gpuld.present_table()[0].device))
                view += 1
                vectors.scale(a, 1000)
        expect((a.sum().item(), view.sum().item()), (10_000, 10_000))
        """
    with_vectors(device, script, before="need('torch').ones(1, device='cuda').sum()" if first else "")


# Each step runs twice, since a kernel's first launch loads its code, which waits for the whole GPU.
@only_nvidia
def test_cupy_side_streams_are_ordered_both_ways(device):
    script = """
        cupy = need("cupy")
        pause = cupy.RawKernel('extern "C" __global__ void pause() {'
                               'for (long long t = clock64(); clock64() - t < 200000000;); }', "pause")

        class InterfaceOnly:
            def __init__(self, array):
                self.__cuda_array_interface__ = array.__cuda_array_interface__

        a = np.zeros(64)
        gpuld.enter_data(copyin=a)
        with cupy.cuda.Stream(non_blocking=True):
            x = cupy.zeros(64)
            for value, wrap in enumerate([lambda x: x, InterfaceOnly] * 2, 1):
                pause((1,), (1,), ())
                x.fill(value)
                vectors.scale(wrap(x), 64)
                expect(float(x.sum()), 128 * value)
            for value, take in enumerate([cupy.from_dlpack, cupy.asarray] * 2, 1):
                vectors.fill_slowly(a, 64, value)
                expect(float(take(gpuld.device_array(a)).sum()), 64 * value)
        """
    with_vectors(device, script)


@only_nvidia
def test_pytorch_side_streams_are_ordered_both_ways(device):
    script = """
        torch = need("torch")
        a = np.zeros(64)
        gpuld.enter_data(copyin=a)
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.zeros(64, dtype=torch.float64, device="cuda")
            for value in 1, 2:
                torch.cuda._sleep(200_000_000)
                x.fill_(value)
                vectors.scale(x, 64)
                expect(x.sum().item(), 128 * value)
                vectors.fill_slowly(a, 64, value)
                expect(torch.from_dlpack(gpuld.device_array(a)).sum().item(), 64 * value)
        """
    with_vectors(device, script)
