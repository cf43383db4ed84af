"""Ways in which GPU libraries are known to fail in the field. docs/guarantees.md lists them."""

import pytest

from support import Project, driver_with_no_compiler, library

UNSUPPORTED_PTX_VERSION = 222
REGION = """
    int NAME(state) = VALUE;
    #pragma acc declare copyin(NAME(state))
    double NAME(step)(void) {
      int seen;
      #pragma acc serial copyout(seen)
      seen = NAME(state) += VALUE;
      return seen;
    }
    """
LINKERS = ["bfd", "gold", "lld", "mold"]
# Every link here leaves out -acc, as build systems do.
PAIR = Project(
    {"region.c": REGION},
    f"""
    gpuld-cc -acc -O2 -fPIC -c '-DNAME(x)=first_##x' -DVALUE=1 region.c -o first.o
    gpuld-cc -acc -O2 -fPIC -c '-DNAME(x)=second_##x' -DVALUE=10 region.c -o second.o
    gpuld-cc -shared first.o -o first.so
    gpuld-cc -shared second.o -o second.so
    for linker in {" ".join(LINKERS)}; do
      ! command -v ld.$linker || gpuld-cc -fuse-ld=$linker -shared second.o first.o -o $linker.so
    done
    """,
)


def test_a_library_that_is_linked_without_its_flags_and_loaded_late_runs(device):
    script = """
        first = load("first.so")
        expect(first.first_step(), 2)
        second = load("second.so")
        expect((second.second_step(), first.first_step()), (20, 3))
        on_host = ctypes.c_int.in_dll(first, "first_state"), ctypes.c_int.in_dll(second, "second_state")
        expect([each.value for each in on_host], [1, 10])
        """
    device.python(PAIR, script)


@pytest.mark.parametrize("linker", LINKERS)
def test_each_region_gets_its_own_kernel_whatever_the_linker(device, linker):
    script = f"""
        if not os.path.exists("{linker}.so"):
            need("ld.{linker}")
        both = load("{linker}.so")
        expect((both.first_step(), both.second_step(), both.first_step()), (2, 20, 3))
        """
    device.python(PAIR, script)


@pytest.mark.parametrize(("mode", "wanted"), [("RTLD_LOCAL", [2, 2, 3]), ("RTLD_GLOBAL", [2, 3, 4])])
def test_one_object_in_two_libraries_has_as_many_variables_as_on_the_host(device, mode, wanted):
    script = f"""
        core, plugin = load("first.so", ctypes.{mode}), load("bfd.so")
        expect([core.first_step(), plugin.first_step(), core.first_step()], {wanted})
        """
    device.python(PAIR, script)


ARCHIVE = Project(
    {
        "count.cu": """
            __device__ int count;
            __global__ void add(int amount) { count += amount; }
            extern "C" double step(int amount) {
              int value;
              add<<<1, 1>>>(amount);
              cudaError_t code = cudaGetLastError();
              return code || (code = cudaMemcpyFromSymbol(&value, count, sizeof value)) ? -double(code) : value;
            }
            """,
    },
    """
    nvcc -arch=sm_80 -Xcompiler -fPIC -dc count.cu
    ar rc libcount.a count.o
    for name in core plugin; do gpuld-c++ -shared -Wl,-u,step libcount.a -o $name.so; done
    """,
)


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize(("mode", "wanted"), [("RTLD_LOCAL", [1, 10, 101]), ("RTLD_GLOBAL", [1, 11, 111])])
def test_one_rdc_archive_goes_into_two_libraries_with_no_device_link(device, mode, wanted):
    script = f"""
        core, plugin = load("core.so", ctypes.{mode}), load("plugin.so")
        expect([core.step(1), plugin.step(10), core.step(100)], {wanted})
        unload(plugin)
        expect(core.step(0), {wanted[-1]})
        """
    device.python(ARCHIVE, script)


TEAM = library(
    "team.c",
    """
    #include <omp.h>
    #include <openacc.h>

    static int is_right(int self) {
      int seen[100];
      #pragma acc parallel loop copyout(seen)
      for (int i = 0; i < 100; i++) seen[i] = acc_on_device(acc_device_not_host) * (100 * self + i);
      return seen[99] == 100 * self + 99;
    }

    double right_threads(void) {
      int right = 0;
      #pragma omp parallel num_threads(8) reduction(+:right)
      right = is_right(omp_get_thread_num());
      return right;
    }
    """,
    "-acc -fopenmp -O2",
)


def test_each_thread_of_a_host_team_launches(device):
    assert device.call(TEAM, "right_threads") == 8


def test_ptx_that_is_too_new_for_the_driver_goes_to_the_toolkit(fake, tmp_path):
    script = "load('first.so').first_step(); expect(len(Driver().launches()), 1)"
    fake.python(PAIR, script, FAKE_CUDA_FAIL="nvPTXCompilerCompile:1:7", GPULD_CACHE_DIR=tmp_path / "whole")
    script += "; expect(Driver().calls('cuLinkCreate') - Driver().calls('cuLinkComplete'), 1)"
    variables = {"GPULD_CACHE_DIR": tmp_path / "linked", **driver_with_no_compiler(tmp_path)}
    fake.python(PAIR, script, FAKE_CUDA_FAIL=f"cuLinkAddData:1:{UNSUPPORTED_PTX_VERSION}", **variables)
