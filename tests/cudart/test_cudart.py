"""Every wrapped cudart call, by value, on a kernel that calls another library and on that library's variables."""

import re

import pytest

from support import Project
from support.projects import HERE

pytestmark = pytest.mark.devices("nvidia")

CORE = """
__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor = 3;
__managed__ int tally = 7;
__device__ int scaled(int x) { return factor * x; }
__global__ void core_store(int *out, int x) { *out = scaled(x) + 1; }
"""
# Compiled without -rdc, so cudart serves it.
WHOLE = """
__device__ int whole_value = 11;
__managed__ int whole_managed = 5;
static __global__ void add(int x) { whole_value += x + whole_managed; }
int run_whole(int x) {
  int value = 20;
  whole_managed = 2;
  cudaMemcpyToSymbol(whole_value, &value, sizeof value);
  add<<<1, 1>>>(x);
  return cudaMemcpyFromSymbol(&value, whole_value, sizeof value) ? -1 : value;
}
"""
COMMON = """
#include "check.h"
#include <cooperative_groups.h>
#include <string.h>
#define OK(call) EXPECT(call, cudaSuccess)

extern __device__ int table[4];
extern __constant__ int factor;
extern __managed__ int tally;
__device__ int scaled(int x);
__global__ void core_store(int *out, int x);
int run_whole(int x);

static int *cell() {
  int *pointer;
  OK(cudaMallocManaged(&pointer, 4 * sizeof *pointer));
  memset(pointer, 0, 4 * sizeof *pointer);
  return pointer;
}

static int finished(const int *pointer) {
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
  return *pointer;
}

static void run(cudaGraphExec_t graph) {
  OK(cudaGraphLaunch(graph, 0));
  OK(cudaDeviceSynchronize());
}

static cudaGraph_t new_graph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t ready;
  OK(cudaGraphInstantiate(&ready, graph, 0));
  return ready;
}

__global__ void store(int *out, int x) { *out = scaled(x); }
template <int N> __global__ void store_more(int *out, int x) { *out = scaled(x) + N; }
"""
KERNELS = """
CHECK(first_launch_inside_a_capture) {
  int *out = cell();
  cudaStream_t stream;
  cudaGraph_t graph;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  store<<<1, 1, 0, stream>>>(out, 5);
  OK(cudaStreamEndCapture(stream, &graph));
  EXPECT(finished(out), 0);
  run(instantiate(graph));
  EXPECT(*out, 15);
}

CHECK(each_kind_of_launch) {
  int *out = cell(), x = 2;
  void *arguments[] = {&out, &x};
  store<<<1, 1>>>(out, 1);
  EXPECT(finished(out), 3);
  store_more<10><<<1, 1>>>(out, 1);
  EXPECT(finished(out), 13);
  OK(cudaLaunchKernel((const void *)store, 1, 1, arguments, 0, 0));
  EXPECT(finished(out), 6);
  cudaLaunchConfig_t config = {1, 1};
  x = 3;
  OK(cudaLaunchKernelExC(&config, (const void *)store, arguments));
  EXPECT(finished(out), 9);
  store<<<1, 4096>>>(out, 1);
  EXPECT(cudaGetLastError() != cudaSuccess, true);
}

CHECK(the_kernel_of_another_library) {
  int *out = cell(), x = 5;
  void *arguments[] = {&out, &x};
  core_store<<<1, 1>>>(out, 4);
  EXPECT(finished(out), 13);
  OK(cudaLaunchKernel((const void *)core_store, 1, 1, arguments, 0, 0));
  EXPECT(finished(out), 16);
  core_store<<<1, 4096>>>(out, 1);
  EXPECT(cudaGetLastError() != cudaSuccess, true);
}

static __global__ void add_then_read(int *out) {
  atomicAdd(out + 1, scaled(1));
  cooperative_groups::this_grid().sync();
  *out = out[1];
}

CHECK(a_cooperative_launch) {
  int *out = cell();
  void *arguments[] = {&out};
  OK(cudaLaunchCooperativeKernel((const void *)add_then_read, 4, 32, arguments, 0, 0));
  EXPECT(finished(out), 3 * 4 * 32);
}

static __global__ void __launch_bounds__(128) fill_shared(int *out, int count) {
  extern __shared__ int dynamic[];
  dynamic[count - 1] = scaled(count);
  __syncthreads();
  *out = dynamic[count - 1];
}

CHECK(attributes) {
  const void *kernel = (const void *)fill_shared;
  cudaFuncAttributes attributes;
  const char *name;
  size_t offset, size;
  int *out = cell();
  OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  OK(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared));
  OK(cudaFuncSetSharedMemConfig(kernel, cudaSharedMemBankSizeFourByte));
  OK(cudaFuncGetAttributes(&attributes, kernel));
  EXPECT(attributes.maxThreadsPerBlock, 128);
  EXPECT(attributes.maxDynamicSharedSizeBytes, 60000);
  fill_shared<<<1, 1, 60000>>>(out, 15000);
  EXPECT(finished(out), 45000);
  OK(cudaFuncGetName(&name, kernel));
  EXPECT(strstr(name, "fill_shared") != NULL, true);
  OK(cudaFuncGetParamInfo(kernel, 1, &offset, &size));
  EXPECT(100 * offset + size, 804);
}

CHECK(occupancy) {
  const void *kernel = (const void *)store;
  int blocks = 0, crowded = 0, clusters = 0, largest = 0, major;
  size_t size = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 128, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&crowded, kernel, 128, 40000, 0));
  EXPECT(0 < crowded && crowded < blocks, true);
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, kernel, crowded, 128));
  EXPECT(size >= 40000, true);
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9)
    return;
  cudaLaunchAttribute pair = {cudaLaunchAttributeClusterDimension};
  pair.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {8, 32, 0, 0, &pair, 1};
  OK(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config));
  OK(cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &config));
  EXPECT(clusters > 0 && largest >= 2, true);
}

CHECK(handles) {
  int *out = cell(), x = 6;
  void *arguments[] = {&out, &x};
  cudaKernel_t kernel;
  cudaFunction_t function = NULL;
  OK(cudaGetKernel(&kernel, (const void *)store));
  OK(cudaLaunchKernel((const void *)kernel, 1, 1, arguments, 0, 0));
  EXPECT(finished(out), 18);
  OK(cudaGetFuncBySymbol(&function, (const void *)store));
  auto launch = (int (*)(cudaFunction_t, int, int, int, int, int, int, int, void *, void **, void **))dlsym(
      dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
  x = 7;
  EXPECT(launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL), 0);
  EXPECT(finished(out), 21);
}

CHECK(kernel_nodes) {
  int *out = cell(), x = 1;
  void *arguments[] = {&out, &x};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node;
  cudaKernelNodeParams given = {(void *)store, 1, 1, 0, arguments}, read;
  OK(cudaGraphAddKernelNode(&node, graph, NULL, 0, &given));
  run(instantiate(graph));
  EXPECT(*out, 3);
  OK(cudaGraphKernelNodeGetParams(node, &read));
  EXPECT(read.func == (void *)store, true);
  given.func = (void *)store_more<10>;
  OK(cudaGraphKernelNodeSetParams(node, &given));
  cudaGraphExec_t ready = instantiate(graph);
  run(ready);
  EXPECT(*out, 13);
  given.func = (void *)store_more<20>;
  OK(cudaGraphExecKernelNodeSetParams(ready, node, &given));
  run(ready);
  EXPECT(*out, 23);
}

CHECK(nodes_of_any_kind) {
  int *out = cell(), x = 1;
  void *arguments[] = {&out, &x};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node;
  cudaGraphNodeParams given = {cudaGraphNodeTypeKernel};
  given.kernel.func = (void *)store;
  given.kernel.gridDim = given.kernel.blockDim = dim3(1);
  given.kernel.kernelParams = arguments;
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &given));
#else
  OK(cudaGraphAddNode(&node, graph, NULL, 0, &given));
#endif
  run(instantiate(graph));
  EXPECT(*out, 3);
  given.kernel.func = (void *)store_more<10>;
  OK(cudaGraphNodeSetParams(node, &given));
  cudaGraphExec_t ready = instantiate(graph);
  run(ready);
  EXPECT(*out, 13);
  given.kernel.func = (void *)store_more<20>;
  OK(cudaGraphExecNodeSetParams(ready, node, &given));
  run(ready);
  EXPECT(*out, 23);
}

CHECK(an_object_without_rdc_beside_them) {
  int *out = cell();
  store<<<1, 1>>>(out, 1);
  EXPECT(run_whole(finished(out)), 25);
}
"""
VARIABLES = """
static __global__ void read_table(int *out, int index) { *out = table[index]; }

static int table_at(int index) {
  int *out = cell();
  read_table<<<1, 1>>>(out, index);
  return finished(out);
}

CHECK(symbol_copies) {
  int values[] = {20, 30}, read[2] = {};
  OK(cudaMemcpyToSymbol(table, values, sizeof values, 4));
  EXPECT(table_at(2), 30);
  OK(cudaMemcpyFromSymbol(read, table, sizeof read, 0));
  EXPECT(100 * read[0] + read[1], 120);
  values[0] = 21;
  OK(cudaMemcpyToSymbolAsync(table, values, 4, 4, cudaMemcpyHostToDevice, 0));
  OK(cudaMemcpyFromSymbolAsync(read, table, 4, 4, cudaMemcpyDeviceToHost, 0));
  OK(cudaStreamSynchronize(0));
  EXPECT(read[0], 21);
}

CHECK(bad_symbol_copies_give_the_usual_codes) {
  int values[2] = {};
  EXPECT(cudaMemcpyToSymbol(table, values, sizeof values, 12), cudaErrorInvalidValue);
  EXPECT(cudaMemcpyFromSymbol(values, table, 4, 0, cudaMemcpyHostToDevice), cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemcpyToSymbol((const void *)values, values, 4), cudaErrorInvalidSymbol);
  EXPECT(cudaGetLastError(), cudaErrorInvalidSymbol);
}

CHECK(address_and_size) {
  int *address, value = 44;
  size_t size;
  OK(cudaGetSymbolSize(&size, table));
  EXPECT(size, 16);
  OK(cudaGetSymbolAddress((void **)&address, table));
  OK(cudaMemcpy(address + 3, &value, 4, cudaMemcpyHostToDevice));
  EXPECT(table_at(3), 44);
}

CHECK(a_constant_written_in_a_stream) {
  int *out = cell(), values[] = {5, 3};
  store<<<1, 1>>>(out, 1);
  OK(cudaMemcpyToSymbolAsync(factor, values, 4, 0, cudaMemcpyHostToDevice, 0));
  store<<<1, 1>>>(out + 1, 1);
  core_store<<<1, 1>>>(out + 2, 1);
  OK(cudaMemcpyToSymbol(factor, values + 1, 4));
  EXPECT(finished(out), 3);
  EXPECT(10 * out[1] + out[2], 56);
}

static __global__ void add_to_tally() { tally += scaled(1); }

CHECK(a_managed_variable) {
  int value;
  EXPECT(tally, 7);
  tally = 10;
  add_to_tally<<<1, 1>>>();
  EXPECT(finished(&tally), 13);
  OK(cudaMemcpyFromSymbol(&value, tally, 4));
  EXPECT(value, 13);
}

CHECK(copy_nodes) {
  static int values[] = {51, 52, 53}, read[3];
  const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t to, from;
  OK(cudaGraphAddMemcpyNodeToSymbol(&to, graph, NULL, 0, table, values, 4, 12, up));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, read, table, 4, 12, down));
  run(instantiate(graph));
  OK(cudaGraphMemcpyNodeSetParamsToSymbol(to, table, values + 1, 4, 8, up));
  OK(cudaGraphMemcpyNodeSetParamsFromSymbol(from, read + 1, table, 4, 8, down));
  cudaGraphExec_t ready = instantiate(graph);
  run(ready);
  OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(ready, to, table, values + 2, 4, 4, up));
  OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(ready, from, read + 2, table, 4, 4, down));
  run(ready);
  EXPECT_EACH(read, 3, 51 + i);
  EXPECT(table_at(1), 53);
}
"""
# One build for each way of hiding shadows, of choosing the default stream, and of linking cudart.
SURFACE = Project(
    {
        "check.h": (HERE / "check.h").read_text(),
        "core.cu": CORE,
        "whole.cu": WHOLE,
        "calls.cu": "#include <dlfcn.h>\n" + COMMON + KERNELS + VARIABLES,
    },
    """
    nvcc="nvcc -Xcompiler -fPIC -arch=sm_80 -Wno-deprecated-declarations"
    $nvcc -gencode arch=compute_90,code=sm_90 -dc core.cu
    $nvcc -c whole.cu
    $nvcc --default-stream per-thread -dc calls.cu -o per_thread.o
    gpuld-c++ -gpu=cc80,cc90 -O1 -Wno-deprecated-declarations -c calls.cu
    gpuld-c++ -shared core.o -o libcore.so
    link() { gpuld-c++ -shared whole.o "$@" -L. -lcore -Wl,-rpath,'$ORIGIN'; }
    link calls.o -o libdriver.so
    link per_thread.o -o libper_thread.so
    mkdir static
    cd static
    cp ../whole.o .
    gpuld-c++ -shared ../core.o -lcudart_static -o libcore.so
    link ../calls.o -lcudart_static -o libstatic.so
    """,
)
RULES = re.findall(r"^CHECK\((\w+)", KERNELS + VARIABLES, re.MULTILINE)


@pytest.mark.parametrize("name", ["libdriver.so", "libper_thread.so", "static/libstatic.so"])
def test_cudart_calls(device, name, monkeypatch):
    monkeypatch.setattr(SURFACE, "target", name)
    device.check(SURFACE, RULES)
