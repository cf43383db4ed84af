"""Target regions beside each runtime that may serve the host's threads and tasks."""

import sys
from pathlib import Path

import pytest

from support import library, shell

WORK = library(
    "work.c",
    """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <omp.h>
    #include <unistd.h>

    const char *host_runtime(void) {
      Dl_info found;
      return dladdr(omp_get_max_threads, &found) ? found.dli_fname : "";
    }

    /* Each region must see a team of its own, and not the host's. */
    double from_threads(void) {
      int sum = 0;
    #pragma omp parallel num_threads(4) reduction(+ : sum)
      {
        int weight = omp_get_num_threads(), parts[3] = {0};
    #pragma omp target teams distribute parallel for reduction(+ : sum)
        for (int i = 0; i < 100; i++) sum += weight;
    #pragma omp target map(parts)
    #pragma omp for
        for (int i = 0; i < 3; i++) parts[i] = 1 + omp_get_thread_num() + omp_is_initial_device();
        sum += parts[0] + parts[1] + parts[2];
      }
      return sum;
    }

    double teams_and_threads(void) {
      int sum = 0;
    #pragma omp target teams num_teams(3) thread_limit(2) reduction(+ : sum)
    #pragma omp parallel num_threads(2) reduction(+ : sum)
      sum += 10 * omp_get_team_num() + 1 + omp_is_initial_device();
      return sum;
    }

    double in_order(void) {
      int x = 0;
    #pragma omp parallel num_threads(3)
    #pragma omp single
      {
    #pragma omp task depend(out : x)
        usleep(30000), x = 1;
    #pragma omp target enter data map(to : x) depend(inout : x) nowait
    #pragma omp task depend(out : x)
        usleep(30000), x = 5;
    #pragma omp target map(x) depend(inout : x) nowait
        x = 10 * x + 2;
    #pragma omp target exit data map(from : x) depend(inout : x) nowait
    #pragma omp task depend(inout : x)
        x = 10 * x + 3;
      }
      return x;
    }
    """,
    "-mp=gpu -O2",
)

LOAD = "lib = load('libwork.so')"
CHECK = "expect((lib.from_threads(), lib.teams_and_threads(), lib.in_order()), (1612, 66, 123))"


def served_by(runtime):
    return f"expect(os.path.samefile(ctypes.string_at(address(lib.host_runtime)), {runtime!r}), True)"


def find_runtime(name):
    """Intel's comes from its wheel: the system's libiomp5.so is a link to LLVM's."""
    path = (
        Path(sys.prefix, "lib", name)
        if "iomp" in name
        else Path(shell(f"gcc -print-file-name={name}", ".").stdout.strip())
    )
    if not path.exists():
        pytest.skip(f"no {name}")
    return str(path)


@pytest.fixture(params=["libomp.so.5", "libiomp5.so"])
def rival(request):
    return find_runtime(request.param)


def test_system_libgomp(device):
    device.python(WORK, f"{LOAD}; {CHECK}")


@pytest.mark.devices("emulated")
def test_rival_loaded_before(device, rival):
    device.python(WORK, f"ctypes.CDLL({rival!r}, ctypes.RTLD_GLOBAL); {LOAD}; {CHECK}; {served_by(rival)}")


@pytest.mark.devices("emulated")
def test_rival_loaded_after(device, rival):
    start = f"ctypes.CDLL({rival!r}, ctypes.RTLD_GLOBAL).omp_get_max_threads()"
    device.python(WORK, f"{LOAD}; {start}; {CHECK}; {served_by(find_runtime('libgomp.so.1'))}")


@pytest.mark.devices("emulated")
def test_rival_under_libgomps_name(device, rival, tmp_path):
    (tmp_path / "libgomp.so.1").symlink_to(rival)
    device.python(WORK, f"{LOAD}; {CHECK}; {served_by(rival)}", LD_LIBRARY_PATH=tmp_path)


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize(
    "steps", [f"torch = need('torch'); {LOAD}", f"{LOAD}; torch = need('torch')"], ids=["before", "after"]
)
def test_pytorchs_libgomp(device, steps):
    device.python(WORK, f"{steps}; expect(torch.ones(10**6).sum().item(), 10**6); {CHECK}")


def test_only_old_entry_points_come_from_the_host_runtime():
    """PyTorch's wheels have carried libgomps that end at OpenMP 4.5 and have no offloading."""
    symbols = shell("nm -Du libwork.so", WORK.folder).stdout.split()
    taken = [symbol.split("@") for symbol in symbols if symbol.startswith(("GOMP_", "omp_"))]
    assert ["GOMP_parallel", "GOMP_4.0"] in taken
    assert [
        name for name, version in taken if version.split("_")[1] > "4.0" or "target" in name or "teams" in name
    ] == []
