"""Data directives, the present table, devices and counters, from Python."""

import pytest

from support.vectors import with_vectors

only_emulated = pytest.mark.devices("emulated")


def test_data_stays_on_the_device_across_calls(device):
    script = """
        a, b, total = np.arange(100.0), np.ones(100), np.zeros(100)
        before = gpuld.counters()
        with gpuld.data(copyin=[a, b], copyout=total):
            for _ in range(3):
                vectors.scale(a, 100)
            vectors.add(a, b, total, 100)
            expect(total.sum(), 0)
        expect((list(a), list(total)), (list(range(100)), [8 * i + 1 for i in range(100)]))
        expect(gpuld.counters() - before, gpuld.Counters(launches=4, bytes_to_device=1600, bytes_to_host=800))
        expect((gpuld.counters("host").launches, gpuld.present_table()), (0, []))
        """
    with_vectors(device, script)


def test_an_array_in_two_clauses_goes_both_ways(device):
    script = """
        a = np.asfortranarray(np.ones((3, 4)))
        with gpuld.data(copyout=a, copyin=a), gpuld.data(present=a, create=np.empty(0)):
            vectors.scale(a, 12)
        expect(a.sum(), 24)
        """
    with_vectors(device, script)


def test_read_only_and_fortran_ordered_arrays_are_used_in_place(device):
    script = """
        fixed, columns, total = np.arange(20.0)[8:], np.full((3, 4), 100.0, order="F"), np.zeros((3, 4), order="F")
        fixed.flags.writeable = False
        with gpuld.data(copyin=(fixed, columns), copyout=total):
            before = gpuld.counters()
            vectors.add(fixed, columns, total, 12)
            expect(gpuld.counters() - before, gpuld.Counters(launches=1, bytes_to_device=0, bytes_to_host=0))
        expect(total.ravel("F").tolist(), list(range(108, 120)))
        """
    with_vectors(device, script)


def test_a_block_that_raises_copies_nothing_out(device):
    script = """
        a = np.ones(4)
        with raises(KeyError), gpuld.data(copy=a):
            vectors.scale(a, 4)
            raise KeyError
        expect((a.sum(), gpuld.is_present(a)), (4, False))
        """
    with_vectors(device, script)


def test_entries_are_counted_and_updates_take_slices(device):
    script = """
        a = np.ones(6)
        for _ in range(3):
            gpuld.enter_data(copyin=a)
        a[:] = 5
        gpuld.update_device(a[:2])
        vectors.scale(a, 6)
        gpuld.update_host(a[1:3])
        gpuld.exit_data(copyout=a)
        expect(list(a), [5, 10, 2, 5, 5, 5])
        gpuld.exit_data(copyout=a, finalize=True)
        expect((list(a), gpuld.is_present(a)), ([10, 10, 2, 2, 2, 2], False))
        """
    with_vectors(device, script)


@only_emulated
def test_blocks_end_in_any_order_and_on_any_thread(device):
    script = """
        import threading
        a, b = np.ones(4), np.ones(4)
        first, second = gpuld.data(copy=a), gpuld.data(copy=b)
        first.__enter__(), second.__enter__()
        vectors.scale(a, 4)
        thread = threading.Thread(target=first.__exit__, args=[None] * 3)
        thread.start()
        thread.join()
        expect((a.sum(), gpuld.is_present(a), gpuld.is_present(b)), (8, False, True))
        """
    with_vectors(device, script)


@only_emulated
def test_an_array_lives_exactly_as_long_as_it_is_mapped(device):
    script = """
        def entered():
            a = np.ones(4)
            gpuld.enter_data(copyin=a)
            return weakref.ref(a)

        alive = entered()
        gc.collect()
        gpuld.exit_data(delete=alive())
        expect(alive(), None)

        a = np.ones(4)
        with gpuld.data(copyin=a):
            vectors.enter(a, 4)
        alive = weakref.ref(a)
        del a
        vectors.leave(alive(), 4)
        others = [entered() for _ in range(8)]
        expect((alive(), all(other() is not None for other in others)), (None, True))
        """
    with_vectors(device, script)


def test_the_table_shows_what_python_and_libraries_map(device):
    script = """
        both = np.ones(8)
        a, b = both[:3], both[3:]
        vectors.enter(b, 5)
        with gpuld.data(copyin=a):
            first, second = gpuld.present_table()
            expect(first, gpuld.Mapping(a.ctypes.data, gpuld.device_array(a).address, 24, 1, 0, "", "gpuld.data"))
        expect((second.host, second.size, second.dynamic, second.name), (b.ctypes.data, 40, 1, "a"))
        assert second.origin.startswith("vectors.c:"), second
        """
    with_vectors(device, script)


@only_emulated
def test_a_host_tensor_is_read_only_only_if_it_says_so(device):
    script = """
        class Tensor:
            def __init__(self, values):
                self.values, self.__dlpack__, self.__dlpack_device__ = values, values.__dlpack__, lambda: (1, 0)

        older = Tensor(np.ones(2))
        older.__dlpack__ = lambda stream=None: older.values.__dlpack__()
        with gpuld.data(copy=older):
            vectors.scale(older, 2)
        expect(list(older.values), [2, 2])
        with raises((ValueError, BufferError), "only"):
            gpuld.update_host(Tensor(np.frombuffer(bytes(16))))
        """
    with_vectors(device, script)


@only_emulated
def test_buffers_and_host_tensors_are_arrays_too(device):
    script = """
        import array

        class Tensor:
            values = np.ones(2)
            __dlpack__, __dlpack_device__ = values.__dlpack__, values.__dlpack_device__

        buffer = array.array("d", [1, 2])
        with gpuld.data(copy=[buffer, Tensor()]):
            vectors.scale(gpuld.pointer(buffer), 2)
            vectors.scale(Tensor(), 2)
        expect((list(buffer), list(Tensor.values)), ([2, 4], [2, 2]))
        """
    with_vectors(device, script)


@only_emulated
def test_unusable_arrays_are_refused_and_nothing_is_mapped(device):
    script = """
        good, fixed = np.ones(4), np.ones(4)
        fixed.flags.writeable = False
        for bad in np.ones(8)[::2], np.ones(8)[::-1], np.ones((4, 4))[:, :2], np.broadcast_to(1.0, 4):
            with raises(ValueError, "the array is not contiguous"):
                gpuld.enter_data(copyin=[good, bad])
        for attempt in (
            lambda: gpuld.data(copyin=good, copyout=fixed).__enter__(),
            lambda: gpuld.data(copy=b"bytes").__enter__(),
            lambda: gpuld.exit_data(copyout=fixed),
            lambda: gpuld.update_host(fixed),
        ):
            with raises(ValueError, "the array is read-only"):
                attempt()
        for bad, text in ([1.0], "a float is not an array"), (np.float64(1), "scalar"), (np.array([None]), "objects"):
            with raises(TypeError, text):
                gpuld.enter_data(copyin=bad)
        with raises(gpuld.Error, "the data given to gpuld.data is not present"):
            gpuld.data(copyin=good, present=fixed).__enter__()
        with raises(gpuld.Error, "the data given to gpuld.update_device is not present"):
            gpuld.update_device(good)
        with raises(gpuld.Error, "out of device memory"):
            gpuld.enter_data(copyin=good, create=np.empty(1 << 18))
        expect(gpuld.present_table(), [])
        with gpuld.data(copyin=fixed):
            assert gpuld.is_present(fixed)
        """
    with_vectors(device, script, GPULD_EMULATED_MEMORY="1M")


@pytest.mark.devices("host")
def test_on_the_host_all_data_is_present(device):
    script = """
        a = np.ones(4)
        with gpuld.data(copyin=a):
            vectors.scale(gpuld.device_array(a), 4)
        expect((a.sum(), gpuld.is_present(a), gpuld.present_table()), (8, True, []))
        expect([each.kind for each in gpuld.devices()], ["host"])
        expect((gpuld.counters("nvidia").launches, gpuld.counters()), (0, gpuld.Counters(1, 0, 0)))
        """
    with_vectors(device, script)


def test_devices_are_listed_and_chosen(fake):
    script = """
        expect(Driver().calls(), 0)
        first, second, host = gpuld.devices()
        expect((second.kind, second.number, second.sm, second.memory, host.kind), ("nvidia", 1, 80, 1 << 30, "host"))
        expect(gpuld.current_device(), first)
        a = np.ones(4)
        with gpuld.data(copyin=a):
            gpuld.set_device(1)
            expect((gpuld.current_device(), gpuld.is_present(a)), (second, False))
        gpuld.set_device(first)
        expect(gpuld.is_present(a), False)
        with raises(gpuld.Error, "there is no nvidia device number 2"):
            gpuld.set_device(2)
        with raises(gpuld.Error, "`gpu` is not a kind of device"):
            gpuld.counters("gpu")
        """
    with_vectors(fake, script, FAKE_CUDA_DEVICES=2, FAKE_CUDA_SM=80)
