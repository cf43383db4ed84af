"""The link step for objects from `nvcc -dc`. A few lines of cudart over the fake driver show what the wraps then do."""

import re
import shutil

import pytest

from support import FAKE_CUDA, Project, shell

CUDART = """
#include <stddef.h>
#include <stdint.h>
struct dim3 { unsigned x, y, z; };
int cuInit(int), cuDeviceGet(int *, int);
int cuDevicePrimaryCtxRetain(void **, int), cuCtxPushCurrent_v2(void *), cuStreamSynchronize(void *);
int cuKernelGetFunction(void **, void *), cuMemcpyHtoDAsync_v2(void *, const void *, size_t, void *);
int cuMemcpyDtoHAsync_v2(void *, const void *, size_t, void *);
int cuLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);
const char *fake_cuda_launches(void);
static struct dim3 pushed;

int cudaGetDevice(int *number) {
  static void *context;
  int device;
  *number = 0;
  return !context && (cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) ||
                      cuCtxPushCurrent_v2(context));
}
int __cudaPushCallConfiguration(struct dim3 grid) { return pushed = grid, 0; }
int __cudaPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared, void **stream) {
  return *grid = *block = pushed, *shared = 0, *stream = NULL, 0;
}
int __cudaLaunchKernel(void *kernel, struct dim3 grid) {
  void *function;
  return !kernel || cuKernelGetFunction(&function, kernel) ||
         cuLaunchKernel(function, grid.x, 1, 1, 1, 1, 1, 0, 0, 0, 0);
}
int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
  return (kind == 1 ? cuMemcpyHtoDAsync_v2 : cuMemcpyDtoHAsync_v2)(to, from, size, 0) || cuStreamSynchronize(0);
}
__attribute__((destructor)) static void report(void) { __builtin_printf("%s", fake_cuda_launches()); }
"""
OBJECTS = Project(
    {
        "core.cu": """
            __device__ int events = 5;
            __constant__ int factor = 2;
            extern "C" __device__ int scaled(int x) { return factor * x; }
            extern "C" __global__ void core_kernel() { events++; }
            """,
        "user.cu": """
            extern __device__ int events;
            extern __constant__ int factor;
            extern "C" __device__ int scaled(int x);
            extern "C" __device__ int lone(int x);
            extern "C" __global__ void core_kernel();
            extern "C" __global__ void user_kernel() { events = lone(scaled(events)); }
            extern "C" int use() {
              int before = 0, value = 9, after = 0;
              user_kernel<<<3, 1>>>();
              core_kernel<<<4, 1>>>();
              cudaMemcpyFromSymbol(&before, events, sizeof before);
              cudaMemcpyToSymbol(factor, &value, sizeof value);
              cudaMemcpyFromSymbol(&after, factor, sizeof after);
              return 10 * before + after;
            }
            """,
        "lone.cu": 'extern "C" __device__ int lone(int x) { return x + 1; }',
        "nested.cu": """
            extern "C" __global__ void core_kernel();
            __global__ void parent() { core_kernel<<<1, 1>>>(); }
            """,
        "host.c": """
            #include <stddef.h>
            int cudaMemcpyFromSymbol(void *, const void *, size_t, size_t, int);
            extern int events;
            int use(void) { int value; return cudaMemcpyFromSymbol(&value, &events, 4, 0, 2) ? -1 : value; }
            """,
        "main.c": 'int use(void);\nint main(void) { __builtin_printf("%d\\n", use()); }',
        "cudart.c": CUDART,
    },
    f"""
    nvcc -arch=sm_80 -Xcompiler -fPIC -dc core.cu user.cu lone.cu nested.cu
    gcc -fPIC -c main.c host.c
    gcc -fPIC -shared cudart.c -o cudart.so {FAKE_CUDA}/libcuda.so.1
    ar rc libparts.a user.o nested.o lone.o
    gpuld-c++ -shared core.o -o libcore.so
    """,
)
LIBRARIES = "-L. -Wl,-rpath,."
USED = ["59", "user_kernel 3", "core_kernel 4"]


@pytest.fixture
def sh(tmp_path):
    shutil.copytree(OBJECTS.folder, tmp_path, dirs_exist_ok=True)
    return lambda commands, **options: shell(commands, tmp_path, **options)


@pytest.fixture(params=["bfd", "gold", "lld", "mold"])
def cxx(request):
    if not shutil.which(f"ld.{request.param}"):
        pytest.skip(f"no ld.{request.param}")
    return f"gpuld-c++ -fuse-ld={request.param}"


def run(sh):
    """What `use` returned, then each launch's kernel and grid."""
    variables = f"LD_PRELOAD=./cudart.so LD_LIBRARY_PATH={FAKE_CUDA} FAKE_CUDA_SM=80"
    done = sh(f"{variables} ./a.out")
    assert not done.stderr
    first, *launches = map(str.split, done.stdout.splitlines())
    return first + [f"{words[0]} {words[3]}" for words in launches]


def exports(sh, path):
    lines = [line.split() for line in sh(f"readelf --dyn-syms -W {path}").stdout.splitlines()]
    return {line[7] for line in lines if len(line) > 7 and line[5] == "DEFAULT" and line[6] != "UND"}


def markers(sh, path):
    return {name.removeprefix("gpuld.device.") for name in exports(sh, path) if name.startswith("gpuld.device.")}


def failure(sh, commands):
    done = sh(commands, check=False)
    assert done.returncode == 1, done.stderr
    return done.stderr


def test_plain_gcc_links_a_program_to_collected_and_stripped_libraries(sh, cxx):
    flags = f"-shared -s -Wl,--gc-sections,-z,text,--no-undefined,--as-needed {LIBRARIES}"
    sh(f"{cxx} {flags} core.o -o libcore.so; {cxx} {flags} user.o -lparts -lcore -o libuser.so")
    sh(f"gcc main.o {LIBRARIES} -luser")
    assert run(sh) == USED


def test_a_program_takes_only_the_members_that_it_needs(sh, cxx):
    sh(f"{cxx} main.o {LIBRARIES} -lparts -lcore")
    assert run(sh) == USED
    ids = sh("readelf -p __nv_module_id a.out").stdout
    assert [name for name in ("user", "lone", "nested", "device_runtime") if f"{name}_cu" in ids] == ["user", "lone"]


@pytest.mark.parametrize("driver", ["gpuld-cc", "gpuld-fortran -no-pie"])
def test_the_other_drivers_link_cuda_objects(sh, driver):
    sh(f"{driver} main.o user.o lone.o core.o")
    assert run(sh) == USED


def test_objects_merged_by_a_relocatable_link(sh):
    sh(f"gpuld-c++ -r user.o lone.o -o both.o; gpuld-c++ main.o both.o {LIBRARIES} -lcore")
    assert run(sh) == USED


def test_the_output_of_a_device_link_is_passed_over_unless_it_was_merged(sh):
    sh("nvcc -arch=sm_80 -Xcompiler -fPIC -dlink core.o -o linked.o; gpuld-c++ -shared core.o linked.o -o libcore.so")
    sh(f"gpuld-c++ main.o {LIBRARIES} -lparts -lcore")
    assert run(sh) == USED
    message = failure(sh, "ld -r core.o linked.o -o both.o; gpuld-c++ -shared both.o")
    assert "core.cu was merged with the output of `nvcc -dlink`" in message


def test_host_code_reads_the_variable_of_another_library(sh):
    sh(f"gpuld-cc -cuda -shared host.o {LIBRARIES} -lcore -o libhost.so; gcc main.o {LIBRARIES} -lhost")
    assert run(sh) == ["5"]
    sh(f"gpuld-cc -cuda main.o host.o {LIBRARIES} -lcore")
    assert run(sh) == ["5"]


def test_a_library_exports_markers_for_hidden_twins_and_nothing_of_nvccs(sh):
    assert {name for name in exports(sh, "libcore.so") if "dim3" not in name} == {
        *(f"gpuld.device.{name}" for name in ("events", "factor", "scaled", "core_kernel")),
        "gpuld.stub.core_kernel",
        "scaled",
    }


def test_a_version_script_applies_to_hidden_twins(sh, cxx):
    sh("echo 'V1 { global: ev*; core_kernel; local: *; };' >map")
    sh(f"{cxx} -shared core.o -Wl,--version-script=map,--undefined-version -o libcore.so")
    assert markers(sh, "libcore.so") == {"events@@V1", "core_kernel@@V1"}
    assert "gpuld.stub.core_kernel@@V1" in exports(sh, "libcore.so")


@pytest.mark.parametrize("flags", ["", "-lcudadevrt"])
def test_the_device_runtime_is_linked_when_needed_and_stays_private(sh, flags):
    sh(f"gpuld-c++ -shared nested.o {LIBRARIES} -lcore {flags} -Wl,--no-undefined -o libnested.so")
    assert sh("readelf -p __nv_module_id libnested.so").stdout.count("device_runtime") == 1
    assert all("parent" in name or "dim3" in name for name in exports(sh, "libnested.so"))


def test_static_cudart_serves_the_wraps(sh, cxx):
    sh(f"{cxx} -shared host.o core.o -lcudart_static -Wl,--no-undefined -o libstatic.so")
    assert "cudart" not in sh("readelf -d libstatic.so").stdout
    assert not re.findall(r" U _*cuda\w+", sh("nm -Du libstatic.so").stdout)


def test_a_cudart_that_is_too_old_is_refused(sh):
    sh("echo 'void __cudaRegisterFunction(void) {}' | gcc -shared -x c - -o libold.so")
    assert "libold.so is older than CUDA 12.8" in failure(sh, "gpuld-c++ -shared core.o ./libold.so")


def test_an_undefined_device_symbol_is_reported(sh):
    sh("echo 'int lone;' | gcc -c -x c - -o host_only.o")
    message = failure(sh, f"gpuld-c++ -shared user.o host_only.o {LIBRARIES} -lcore -Wl,--no-undefined")
    for part in ("device function `lone` is undefined", "needed by  user.cu", "libcore.so"):
        assert part in message


def test_a_damaged_fat_binary_is_refused_by_name(sh):
    sh("echo damaged >junk; objcopy --update-section __nv_relfatbin=junk lone.o")
    assert "lone.o: a CUDA fat binary is truncated or damaged" in failure(sh, "gpuld-c++ -shared lone.o")
