/* The wraps of cudart's calls that take a kernel. */
#include "shim/cudart.h"

CUDART int cudaRuntimeGetVersion(int *version);

struct dim3 {
  unsigned x, y, z;
};

struct launch_config {
  struct dim3 grid, block;
  size_t shared_size;
  void *stream;
};

struct kernel_node {
  const void *kernel;
  struct dim3 grid, block;
  unsigned shared_size;
  void **parameters, **extra;
};

enum { NODE_KERNEL = 0, FUNCTION_DEDUCED = 0, FUNCTION_STUB = 1, ATTRIBUTE_SHARED_CARVEOUT = 9, CUDA_13 = 13000 };

struct any_node {
  int type, reserved[3];
  union {
    struct {
      struct kernel_node kernel;
      void *context; /* these two are zero where cudart is too old to have them */
      int function_type;
    };
    long long whole[30];
  };
};

/* The first fields of cudaFuncAttributes. */
struct attributes {
  size_t shared_size, constant_size, local_size;
  int most_threads, registers, ptx_version;
};

static const void *inspected(const void *stub) {
  return gpuld_cuda_kernel(&gpuld_cuda_caller, stub, CUDA_KERNEL_INSPECT, NULL);
}

static const void *kept(const void *stub) {
  return gpuld_cuda_kernel(&gpuld_cuda_caller, stub, CUDA_KERNEL_KEEP, NULL);
}

static const void *launched(const void *stub, void *stream) {
  return gpuld_cuda_kernel(&gpuld_cuda_caller, stub, CUDA_KERNEL_LAUNCH, stream);
}

static const void *launched_by_token(const void *token, void *stream) {
  return (uintptr_t)token & 1 ? gpuld_cuda_kernel(&gpuld_cuda_caller, token, CUDA_KERNEL_LAUNCH_TOKEN, stream) : token;
}

static bool is_before_13(void) {
  int version = CUDA_13;
  cudaRuntimeGetVersion(&version);
  return version < CUDA_13;
}

/* nvcc's stubs keep this answer for good, while images are per device and can be replaced. */
WRAP(int, __cudaGetKernel, (const void **kernel, const void *stub)) {
  return (*kernel = gpuld_cuda_token(&gpuld_cuda_caller, stub)) ? 0 : real___cudaGetKernel(kernel, stub);
}

static const struct cuda_launcher launcher;

#define LAUNCH_PARAMETERS                                                                                              \
  (const void *stub, struct dim3 grid, struct dim3 block, void **arguments, size_t shared, void *stream)

#define WRAP_STUBS_LAUNCH(name, form, null_stream)                                                                     \
  WRAP(int, name, LAUNCH_PARAMETERS) {                                                                                 \
    __typeof__(&real_##name) launch = (__typeof__(&real_##name))gpuld_cuda_launch_taken(&launcher)->launch[form];      \
    const void *kernel = launched_by_token(stub, stream ? stream : (null_stream));                                     \
    return (launch ? launch : real_##name)(kernel, grid, block, arguments, shared, stream);                            \
  }

WRAP_STUBS_LAUNCH(__cudaLaunchKernel, 0, NULL)
WRAP_STUBS_LAUNCH(__cudaLaunchKernel_ptsz, 1, PER_THREAD_STREAM)

WRAP(unsigned, __cudaPushCallConfiguration, (struct dim3 grid, struct dim3 block, size_t shared, void *stream)) {
  unsigned failed = real___cudaPushCallConfiguration(grid, block, shared, stream);
  if (!failed)
    gpuld_cuda_launch_begin(&launcher);
  return failed;
}

WRAP(int, __cudaPopCallConfiguration, (struct dim3 * grid, struct dim3 *block, size_t *shared, void *stream)) {
  __typeof__(&real___cudaPopCallConfiguration) own = real___cudaPopCallConfiguration;
  __typeof__(own) callers = (__typeof__(own))gpuld_cuda_launch_take(&launcher)->pop;
  int result = callers(grid, block, shared, stream);
  if (result && callers != own)
    result = own(grid, block, shared, stream);
  if (result)
    gpuld_cuda_launch_lost(&launcher);
  return result;
}

static const struct cuda_launcher launcher = {
    &gpuld_record,
    (void (*)(void))real___cudaPopCallConfiguration,
    {(void (*)(void))real___cudaLaunchKernel, (void (*)(void))real___cudaLaunchKernel_ptsz},
};

#define WRAP_LAUNCH(name, null_stream)                                                                                 \
  WRAP(int, name, LAUNCH_PARAMETERS) {                                                                                 \
    return real_##name(launched(stub, stream ? stream : (null_stream)), grid, block, arguments, shared, stream);       \
  }

WRAP_LAUNCH(cudaLaunchKernel, NULL)
WRAP_LAUNCH(cudaLaunchKernel_ptsz, PER_THREAD_STREAM)
WRAP_LAUNCH(cudaLaunchCooperativeKernel, NULL)
WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz, PER_THREAD_STREAM)

WRAP(int, cudaLaunchKernelExC, (const struct launch_config *config, const void *stub, void **arguments)) {
  return real_cudaLaunchKernelExC(config, launched(stub, config ? config->stream : NULL), arguments);
}

WRAP(int, cudaLaunchKernelExC_ptsz, (const struct launch_config *config, const void *stub, void **arguments)) {
  void *stream = config && config->stream ? config->stream : PER_THREAD_STREAM;
  return real_cudaLaunchKernelExC_ptsz(config, launched(stub, stream), arguments);
}

WRAP(int, cudaFuncGetAttributes, (struct attributes * attributes, const void *stub)) {
  const void *kernel = inspected(stub);
  int result = real_cudaFuncGetAttributes(attributes, kernel);
  int version = result ? 0 : gpuld_cuda_ptx_version(&gpuld_cuda_caller, stub, kernel);
  if (version)
    attributes->ptx_version = version;
  return result;
}

WRAP(int, cudaFuncGetName, (const char **name, const void *stub)) {
  return real_cudaFuncGetName(name, inspected(stub));
}

WRAP(int, cudaFuncGetParamCount, (const void *stub, size_t *count)) {
  return real_cudaFuncGetParamCount(inspected(stub), count);
}

WRAP(int, cudaFuncGetParamInfo, (const void *stub, size_t index, size_t *offset, size_t *size)) {
  return real_cudaFuncGetParamInfo(inspected(stub), index, offset, size);
}

WRAP(int, cudaFuncSetAttribute, (const void *stub, int attribute, int value)) {
  return real_cudaFuncSetAttribute(inspected(stub), attribute, value);
}

/* Before 13.0 this one takes no CUkernel. The carve-out, in percent, says the same. */
WRAP(int, cudaFuncSetCacheConfig, (const void *stub, unsigned preference)) {
  static const int carve_outs[] = {-1, 100, 0, 50};
  const void *kernel = inspected(stub);
  if (kernel != stub && preference < sizeof carve_outs / sizeof *carve_outs && is_before_13())
    return real_cudaFuncSetAttribute(kernel, ATTRIBUTE_SHARED_CARVEOUT, carve_outs[preference]);
  return real_cudaFuncSetCacheConfig(kernel, preference);
}

WRAP(int, cudaFuncSetSharedMemConfig, (const void *stub, int config)) {
  return real_cudaFuncSetSharedMemConfig(inspected(stub), config);
}

WRAP(int, cudaOccupancyAvailableDynamicSMemPerBlock, (size_t * size, const void *stub, int blocks, int threads)) {
  return real_cudaOccupancyAvailableDynamicSMemPerBlock(size, inspected(stub), blocks, threads);
}

WRAP(int, cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, const void *stub, int threads, size_t shared)) {
  return real_cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, inspected(stub), threads, shared);
}

WRAP(int, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int *blocks, const void *stub, int threads, size_t shared, unsigned flags)) {
  return real_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, inspected(stub), threads, shared, flags);
}

WRAP(int, cudaOccupancyMaxActiveClusters, (int *clusters, const void *stub, const void *config)) {
  return real_cudaOccupancyMaxActiveClusters(clusters, inspected(stub), config);
}

WRAP(int, cudaOccupancyMaxPotentialClusterSize, (int *size, const void *stub, const void *config)) {
  return real_cudaOccupancyMaxPotentialClusterSize(size, inspected(stub), config);
}

WRAP(int, cudaGetKernel, (const void **result, const void *stub)) {
  const void *kernel = result ? kept(stub) : stub;
  if (!kernel || kernel == stub)
    return real_cudaGetKernel(result, kernel);
  *result = kernel;
  return 0;
}

WRAP(int, cudaGetFuncBySymbol, (const void **result, const void *stub)) {
  const void *function = result ? gpuld_cuda_kernel(&gpuld_cuda_caller, stub, CUDA_KERNEL_KEEP_FUNCTION, NULL) : stub;
  if (!function || function == stub)
    return real_cudaGetFuncBySymbol(result, function);
  *result = function;
  return 0;
}

static const struct kernel_node *kernel_node_for(const struct kernel_node *node, struct kernel_node *copy) {
  if (!node)
    return NULL;
  *copy = *node;
  copy->kernel = kept(node->kernel);
  return copy;
}

WRAP(int, cudaGraphAddKernelNode,
     (void **added, void *graph, void *earlier, size_t count, const struct kernel_node *node)) {
  return real_cudaGraphAddKernelNode(added, graph, earlier, count, kernel_node_for(node, &(struct kernel_node){0}));
}

WRAP(int, cudaGraphKernelNodeSetParams, (void *handle, const struct kernel_node *node)) {
  return real_cudaGraphKernelNodeSetParams(handle, kernel_node_for(node, &(struct kernel_node){0}));
}

WRAP(int, cudaGraphExecKernelNodeSetParams, (void *graph, void *handle, const struct kernel_node *node)) {
  return real_cudaGraphExecKernelNodeSetParams(graph, handle, kernel_node_for(node, &(struct kernel_node){0}));
}

WRAP(int, cudaGraphKernelNodeGetParams, (void *handle, struct kernel_node *node)) {
  return handle && node && gpuld_cuda_kernel_node(handle, node) ? 0 : real_cudaGraphKernelNodeGetParams(handle, node);
}

/* Other kinds of node have fields that cudart fills in, so only a kernel's is copied. */
static struct any_node *any_node_for(struct any_node *node, struct any_node *copy) {
  if (!node || node->type != NODE_KERNEL)
    return node;
  *copy = *node;
  copy->kernel.kernel = kept(node->kernel.kernel);
  if (copy->kernel.kernel != node->kernel.kernel && node->function_type == FUNCTION_STUB)
    copy->function_type = FUNCTION_DEDUCED;
  return copy;
}

/* 13.0 added an argument before the last two. */
WRAP(int, cudaGraphAddNode, (void **added, void *graph, void *earlier, void *fourth, void *fifth, void *sixth)) {
  struct any_node copy;
  void **node = is_before_13() ? &fifth : &sixth;
  *node = any_node_for(*node, &copy);
  return real_cudaGraphAddNode(added, graph, earlier, fourth, fifth, sixth);
}

WRAP(int, cudaGraphAddNode_v2,
     (void **added, void *graph, void *earlier, void *edges, size_t count, struct any_node *node)) {
  return real_cudaGraphAddNode_v2(added, graph, earlier, edges, count, any_node_for(node, &(struct any_node){0}));
}

WRAP(int, cudaGraphNodeGetParams, (void *handle, struct any_node *node)) {
  struct any_node ours = {.type = NODE_KERNEL, .whole = {0}};
  if (!handle || !node || !gpuld_cuda_kernel_node(handle, &ours.kernel))
    return real_cudaGraphNodeGetParams(handle, node);
  ours.function_type = FUNCTION_STUB;
  *node = ours;
  return 0;
}

WRAP(int, cudaGraphNodeSetParams, (void *handle, struct any_node *node)) {
  return real_cudaGraphNodeSetParams(handle, any_node_for(node, &(struct any_node){0}));
}

WRAP(int, cudaGraphExecNodeSetParams, (void *graph, void *handle, struct any_node *node)) {
  return real_cudaGraphExecNodeSetParams(graph, handle, any_node_for(node, &(struct any_node){0}));
}
