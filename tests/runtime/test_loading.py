"""Which device runs a library, and how the library lives among a host's threads and other runtimes."""

import re

import pytest

from support import PREFIX, Project, library, shell

PROBE = library(
    "probe.c",
    """
    #include <openacc.h>

    int counter = 10;
    #pragma acc declare copyin(counter)

    double next(void) {
      int seen;
      #pragma acc serial copyout(seen)
      seen = ++counter;
      return seen;
    }

    double total(int n) {
      double sum = 0;
      #pragma acc parallel loop reduction(+:sum)
      for (int i = 0; i < n; i++) sum += i;
      return sum;
    }

    /* 1 only when the region ran on a device that has memory of its own. */
    double offloads(void) {
      int copy = 0, on_device = 0;
      #pragma acc serial copyin(copy) copyout(on_device)
      copy = 1, on_device = !acc_on_device(acc_device_host);
      return on_device + 2 * copy;
    }

    double device_type(void) { return acc_get_device_type(); }

    void scale(double *on_device, int n, double factor) {
      #pragma acc parallel loop deviceptr(on_device)
      for (int i = 0; i < n; i++) on_device[i] *= factor;
    }

    double *ramp(int n) {
      double *on_device = acc_malloc(n * sizeof(double));
      #pragma acc parallel loop deviceptr(on_device)
      for (int i = 0; i < n; i++) on_device[i] = i;
      return on_device;
    }
    """,
)
# A library that needs libgomp, so that the pack of GPU tests carries one.
WITH_RIVAL = Project(PROBE.files, f"{PROBE.commands} && gcc -shared -Wl,--no-as-needed -lgomp -o librival.so")
ON_DEVICE, ON_HOST = 1, 2
ACC_DEVICE_HOST, ACC_DEVICE_NVIDIA = 2, 5
TWICE = "probe = load('libprobe.so'); print(probe.offloads(), probe.offloads(), probe.total(5))"
RUNTIME = PREFIX / "lib" / "libgpuld.so.0"


@pytest.fixture(params=["no driver", "no GPU"])
def without_gpu(request, tmp_path):
    """Variables that hide any real GPU from `fake`, and words of the reason that gpuld must give."""
    if request.param == "no GPU":
        return {"FAKE_CUDA_DEVICES": 0}, "CUDA_ERROR_NO_DEVICE"
    (tmp_path / "libcuda.so.1").touch()
    return {"LD_LIBRARY_PATH": tmp_path}, "install the NVIDIA driver"


@pytest.mark.devices("emulated", "nvidia", "host")
def test_a_named_device_runs_the_region_and_says_nothing(device):
    done = device.python(PROBE, TWICE)
    place = float(ON_HOST if device.name == "host" else ON_DEVICE)
    assert (done.stdout, done.stderr) == (f"{place} {place} 10.0\n", "")


@pytest.mark.devices("nvidia", "fake")
def test_the_default_is_the_gpu(device):
    done = device.python(PROBE, "print(load('libprobe.so').device_type())", GPULD_DEVICE=None)
    assert (float(done.stdout), done.stderr) == (ACC_DEVICE_NVIDIA, "")


def test_falling_back_to_the_host_is_said_once_with_the_reason(fake, without_gpu):
    variables, _ = without_gpu
    done = fake.python(PROBE, TWICE, GPULD_DEVICE=None, **variables)
    assert done.stdout == "2.0 2.0 10.0\n"
    (line,) = done.stderr.splitlines()
    assert re.match(r"gpuld: (?=.*host).*(libcuda\.so\.1|CUDA_ERROR_NO_DEVICE)", line)


@pytest.mark.parametrize("choice", [{"GPULD_DEVICE": "nvidia"}, {"GPULD_DEVICE": None, "ACC_DEVICE_TYPE": "NVIDIA"}])
def test_nvidia_never_falls_back(fake, without_gpu, choice):
    variables, reason = without_gpu
    assert reason in fake.refused(PROBE, TWICE, **variables, **choice)


def test_acc_device_type_host_leaves_the_gpu_alone(fake):
    script = f"probe = load('libprobe.so'); expect((probe.device_type(), probe.offloads()), {ACC_DEVICE_HOST, ON_HOST})"
    done = fake.python(PROBE, f"{script}; expect(Driver().calls(), 0)", GPULD_DEVICE=None, ACC_DEVICE_TYPE="host")
    assert done.stderr == ""


@pytest.mark.parametrize("name", ["GPULD_DEVICE", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM"])
def test_an_unknown_setting_is_refused_by_name(fake, name):
    assert f"{name}=abacus" in fake.refused(PROBE, TWICE, **{"GPULD_DEVICE": None, name: "abacus"})


@pytest.mark.parametrize("choice", ["nvidia", None])
def test_a_device_number_that_does_not_exist_is_refused(fake, choice):
    assert re.search(r"\b7\b", fake.refused(PROBE, TWICE, GPULD_DEVICE=choice, ACC_DEVICE_NUM=7, FAKE_CUDA_DEVICES=2))


def test_a_reloaded_library_starts_afresh(device):
    script = """
        for _ in range(5):
            probe = load("libprobe.so")
            expect([probe.next(), probe.next()], [11, 12])
            unload(probe)
            assert not is_loaded("libprobe.so")
    """
    device.python(PROBE, script)


def test_two_copies_of_a_library_keep_their_own_variables(device, tmp_path):
    script = f"""
        import shutil
        first = load("libprobe.so")
        second = Library(shutil.copy("libprobe.so", {str(tmp_path)!r}), ctypes.RTLD_LOCAL)
        expect([first.next(), first.next(), second.next()], [11, 12, 11])
        unload(first)
        expect(second.next(), 12)
    """
    device.python(PROBE, script)


@pytest.mark.devices("emulated", "nvidia", "fake")
def test_threads_race_to_first_use_while_another_loads_and_unloads(device, tmp_path):
    script = f"""
        import shutil
        from concurrent.futures import ThreadPoolExecutor
        probe, copy = load("libprobe.so"), shutil.copy("libprobe.so", {str(tmp_path)!r})

        def churn():
            for _ in range(10):
                other = Library(copy, ctypes.RTLD_LOCAL)
                other.next()
                ctypes.CDLL(None).dlclose(ctypes.c_void_p(other._handle))  # unlike `unload`, lets go of the GIL

        with ThreadPoolExecutor(8) as pool:
            churning = pool.submit(churn)
            totals = list(pool.map(probe.total, range(400)))
            churning.result()
        if {device.name == "fake"}:
            expect((len(Driver().launches()), Driver().alive("library")), (410, 2))
        else:
            expect(totals, [n * (n - 1) / 2 for n in range(400)])
    """
    device.python(PROBE, script)


def test_a_child_forked_before_first_use_gets_its_own_device(device):
    script = """
        probe = load("libprobe.so")
        if os.fork() == 0:
            os._exit(int(probe.next()))
        expect((os.waitstatus_to_exitcode(os.wait()[1]), probe.next()), (11, 11))
    """
    device.python(PROBE, script)


@pytest.mark.parametrize("order", ["rival, ours", "ours, rival"])
def test_libgomp_neither_captures_our_calls_nor_loses_its_own(device, order):
    script = f"""
        rival = lambda: load("librival.so", ctypes.RTLD_GLOBAL)
        ours = lambda: load("libprobe.so", ctypes.RTLD_GLOBAL)
        {order} = [opener() for opener in ({order})]
        expect(ours.offloads(), {ON_DEVICE})
        for name in ["acc_malloc", "acc_get_device_type", "GOACC_parallel_keyed"]:
            found = [ctypes.cast(scope[name], ctypes.c_void_p).value for scope in (ctypes.CDLL(None), rival)]
            expect(*found)
    """
    device.python(WITH_RIVAL, script)


def test_the_runtime_needs_only_libc(tmp_path):
    dynamic = shell(f"readelf -dW '{RUNTIME}'", tmp_path).stdout
    assert {name for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic) if not name.startswith("ld-")} == {"libc.so.6"}
    assert "NODELETE" in dynamic
    assert "STATIC_TLS" not in dynamic


def test_the_runtime_exports_only_versioned_gpuld_names(tmp_path):
    lines = shell(f"nm -D --defined-only '{RUNTIME}'", tmp_path).stdout.splitlines()
    names = [name for _, kind, name in map(str.split, lines) if kind != "A"]
    assert any(name.startswith("gpuld_acc_parallel@") for name in names)
    assert [name for name in names if not re.fullmatch(r"gpuld_\w+@@?GPULD_[\w.]+", name)] == []


def test_a_library_neither_imports_nor_exports_an_openacc_name():
    symbols = shell("nm -D libprobe.so", PROBE.folder).stdout
    assert "gpuld_acc_parallel" in symbols
    assert re.findall(r" (?:GOACC|GOMP|acc)_\w+", symbols) == []


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize("first", ["cupy", "probe"])
def test_cupy_shares_pointers_with_no_synchronisation(device, first):
    script = f"""
        if {first == "probe"}:
            expect(load("libprobe.so").offloads(), {ON_DEVICE})
        cupy, probe, n = need("cupy"), load("libprobe.so"), 1 << 22
        ours = cupy.cuda.UnownedMemory(address(probe.ramp, n), 8 * n, None)
        ramp = cupy.ndarray(n, cupy.float64, cupy.cuda.MemoryPointer(ours, 0))
        theirs = ramp.copy()
        probe.scale(ctypes.c_void_p(theirs.data.ptr), n, 3.0)
        expect(theirs.get().sum(), 3 * n * (n - 1) / 2)
    """
    device.python(PROBE, script)


@pytest.mark.devices("nvidia")
def test_pytorch_imported_first_shares_pointers_with_no_synchronisation(device):
    script = f"""
        torch, n = need("torch"), 1 << 22
        probe = load("libprobe.so")
        expect(probe.offloads(), {ON_DEVICE})
        tensor = torch.arange(n, dtype=torch.float64, device="cuda") + 1
        probe.scale(ctypes.c_void_p(tensor.data_ptr()), n, 3.0)
        expect(tensor.sum().item(), 3 * n * (n + 1) / 2)
    """
    device.python(PROBE, script, GPULD_DEVICE=None)
