"""Libraries that each have a static cudart, and calls that only some releases have. A small cudart over the fake driver
stands for the real ones."""

from support import FAKE_CUDA, Project

CUDART = """
#include <stddef.h>
#include <string.h>
struct dim3 { unsigned x, y, z; };
int cuInit(int), cuDevicePrimaryCtxRetain(void **, int), cuCtxSetCurrent(void *), cuKernelGetFunction(void **, void *);
int cuDeviceGet(int *, int), cuLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);
static struct dim3 grids[4];
static int depth, last_error;

void __cudaRegisterFunction(void) {}
void cudaLibraryLoadData(void) {}
int cudaRuntimeGetVersion(int *version) { return *version = 12080, 0; }
int cudaGetDevice(int *number) {
  void *context;
  int device;
  *number = 0;
  return cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) || cuCtxSetCurrent(context);
}
int cudaGetLastError(void) { return last_error; }
int __cudaPushCallConfiguration(struct dim3 grid) { return grids[depth++] = grid, 0; }
int __cudaPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared, void **stream) {
  return depth ? (*grid = *block = grids[--depth], *shared = 0, *stream = NULL, 0) : (last_error = 52);
}
int __cudaLaunchKernel(void *kernel, struct dim3 grid) {
  void *function;
  return last_error = !grid.x ? 9 : cuKernelGetFunction(&function, kernel) ||
                                    cuLaunchKernel(function, grid.x, 1, 1, 1, 1, 1, 0, 0, 0, 0);
}

/* The fake driver aborts on a handle that is not its own, such as a stub. */
int cudaFuncGetParamCount(void *kernel, size_t *count) { return *count = 1, cuKernelGetFunction(&kernel, kernel); }
int cudaGraphAddNode_v2(void **added, void *graph, void *earlier, void *edges, size_t count, char *node) {
  static void *kept[9];
  void *function;
  *added = memcpy(kept, node + 16, 56);
  return *(int *)(node + 80) == 1 || cuKernelGetFunction(&function, kept[0]);
}
"""
COPIES = Project(
    {
        "cudart.c": CUDART,
        "core.cu": """
            extern "C" __global__ void kernel(int) {}
            extern "C" int around(int (*inner)(int)) { return kernel<<<5, 1>>>(inner(4)), cudaGetLastError(); }
            """,
        "user.cu": """
            extern "C" __global__ void kernel(int);
            extern "C" int launch(int blocks) { return kernel<<<blocks, 1>>>(0), cudaGetLastError(); }
            """,
        "graph.c": """
            struct node { int type, reserved[3]; void *kernel; unsigned sizes[7]; void *rest[3]; int form, more[43]; };
            void kernel(int);
            int cudaFuncGetParamCount(), cudaGraphAddNode_v2(), cudaGraphNodeGetParams();
            int round_trip(void) {
              struct node given = {.kernel = kernel, .sizes = {7}, .form = 1}, read;
              void *handle;
              long count = 0;
              return !cudaFuncGetParamCount(kernel, &count) && !cudaGraphAddNode_v2(&handle, 0L, 0L, 0L, 0L, &given) &&
                     !cudaGraphNodeGetParams(handle, &read) && read.kernel == kernel && read.sizes[0] == 7 && count;
            }
            """,
    },
    f"""
    gcc -fPIC -fvisibility=hidden -c cudart.c
    ar rc libcudart_static.a cudart.o
    nvcc -arch=sm_80 -Xcompiler -fPIC -dc core.cu user.cu
    rest="./libcudart_static.a {FAKE_CUDA}/libcuda.so.1 -L. -Wl,-rpath,\\$ORIGIN"
    gpuld-cc -shared core.o graph.c $rest -o libcore.so
    gpuld-cc -shared user.o $rest -lcore -o libuser.so
    """,
)
START = """
core, user = ctypes.CDLL("./libcore.so"), ctypes.CDLL("./libuser.so")
grids = lambda: [each.grid[0] for each in Driver().launches()]
"""


def test_a_launch_crosses_from_one_cudart_to_another(fake):
    script = "expect((user.launch(3), core.around(user.launch), grids()), (0, 0, [3, 4, 5]))"
    assert fake.python(COPIES, START + script).stderr == ""


def test_its_error_comes_back_to_the_caller(fake):
    fake.python(COPIES, START + "expect((user.launch(0), grids()), (9, []))")


def test_a_stub_that_finds_no_configuration_says_so(fake):
    assert "libcore.so was not launched" in fake.python(COPIES, START + "core['gpuld.stub.kernel'](0)").stderr


def test_the_calls_of_other_releases_take_and_give_stubs(fake):
    fake.python(COPIES, START + "expect(core.round_trip(), 1)")
