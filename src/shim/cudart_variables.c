/* The wraps of cudart's calls that take a variable. Those reject device addresses, so each becomes a plain copy. */
#include "shim/cudart.h"

CUDART int cudaMemcpy(void *target, const void *source, size_t size, int kind);
CUDART int cudaMemcpy_ptds(void *target, const void *source, size_t size, int kind);
CUDART int cudaMemcpyAsync(void *target, const void *source, size_t size, int kind, void *stream);
CUDART int cudaMemcpyAsync_ptsz(void *target, const void *source, size_t size, int kind, void *stream);
CUDART int cudaGraphAddMemcpyNode1D(void **added, void *graph, void *earlier, size_t count, void *target,
                                    const void *source, size_t size, int kind);
CUDART int cudaGraphMemcpyNodeSetParams1D(void *node, void *target, const void *source, size_t size, int kind);
CUDART int cudaGraphExecMemcpyNodeSetParams1D(void *graph, void *node, void *target, const void *source, size_t size,
                                              int kind);

enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, NO_DIRECTION = -1 };

/* A range of a variable, and the direction of the copy. */
struct part {
  const void *shadow; /* null after a failure */
  size_t size, offset;
  int kind;
  struct cuda_variable variable;
  char *address;
};

/* False when the call should go to cudart as it is, with the part's shadow. A bad range or direction is left for the
 * plain copy to reject, so that the error code is the usual one. */
static bool find(struct part *part) {
  struct cuda_variable *variable = &part->variable;
  if (!gpuld_cuda_variable(&gpuld_cuda_caller, part->shadow, variable))
    return false;
  if (!variable->address) {
    part->shadow = NULL;
    return false;
  }
  if (part->kind == HOST_TO_HOST ||
      part->kind == (variable->use == CUDA_VARIABLE_READ ? HOST_TO_DEVICE : DEVICE_TO_HOST))
    part->kind = NO_DIRECTION;
  bool fits = part->offset <= variable->size && part->size <= variable->size - part->offset;
  part->address = fits ? variable->address + part->offset : NULL;
  return true;
}

static bool find_next_copy(struct part *part) {
  part->variable.copy++;
  return find(part);
}

#define PART(...)                                                                                                      \
  { shadow, size, offset, kind, {__VA_ARGS__}, NULL }

#define WRAP_COPIES(suffix)                                                                                            \
  WRAP(int, cudaMemcpyToSymbol##suffix,                                                                                \
       (const void *shadow, const void *source, size_t size, size_t offset, int kind)) {                               \
    struct part part = PART(.use = CUDA_VARIABLE_WRITE);                                                               \
    if (!find(&part))                                                                                                  \
      return real_cudaMemcpyToSymbol##suffix(part.shadow, source, size, offset, kind);                                 \
    int result;                                                                                                        \
    do                                                                                                                 \
      result = cudaMemcpy##suffix(part.address, source, size, part.kind);                                              \
    while (!result && find_next_copy(&part));                                                                          \
    return result;                                                                                                     \
  }                                                                                                                    \
  WRAP(int, cudaMemcpyFromSymbol##suffix, (void *target, const void *shadow, size_t size, size_t offset, int kind)) {  \
    struct part part = PART(.use = CUDA_VARIABLE_READ);                                                                \
    return find(&part) ? cudaMemcpy##suffix(target, part.address, size, part.kind)                                     \
                       : real_cudaMemcpyFromSymbol##suffix(target, part.shadow, size, offset, kind);                   \
  }

#define WRAP_ASYNC_COPIES(suffix, null_stream)                                                                         \
  WRAP(int, cudaMemcpyToSymbolAsync##suffix,                                                                           \
       (const void *shadow, const void *source, size_t size, size_t offset, int kind, void *stream)) {                 \
    struct part part = PART(.use = CUDA_VARIABLE_WRITE_ASYNC, .stream = stream ? stream : (null_stream));              \
    if (!find(&part))                                                                                                  \
      return real_cudaMemcpyToSymbolAsync##suffix(part.shadow, source, size, offset, kind, stream);                    \
    int result;                                                                                                        \
    do                                                                                                                 \
      result = cudaMemcpyAsync##suffix(part.address, source, size, part.kind, stream);                                 \
    while (!result && find_next_copy(&part));                                                                          \
    return result;                                                                                                     \
  }                                                                                                                    \
  WRAP(int, cudaMemcpyFromSymbolAsync##suffix,                                                                         \
       (void *target, const void *shadow, size_t size, size_t offset, int kind, void *stream)) {                       \
    struct part part = PART(.use = CUDA_VARIABLE_READ);                                                                \
    return find(&part) ? cudaMemcpyAsync##suffix(target, part.address, size, part.kind, stream)                        \
                       : real_cudaMemcpyFromSymbolAsync##suffix(target, part.shadow, size, offset, kind, stream);      \
  }

WRAP_COPIES()
WRAP_COPIES(_ptds)
WRAP_ASYNC_COPIES(, NULL)
WRAP_ASYNC_COPIES(_ptsz, PER_THREAD_STREAM)

WRAP(int, cudaGetSymbolAddress, (void **address, const void *shadow)) {
  struct part part = {.shadow = shadow, .variable.use = CUDA_VARIABLE_KEEP};
  if (!address || !find(&part))
    return real_cudaGetSymbolAddress(address, part.shadow);
  *address = part.address;
  return 0;
}

WRAP(int, cudaGetSymbolSize, (size_t * size, const void *shadow)) {
  struct part part = {.shadow = shadow, .variable.use = CUDA_VARIABLE_READ};
  if (!size || !find(&part))
    return real_cudaGetSymbolSize(size, part.shadow);
  *size = part.variable.size;
  return 0;
}

WRAP(int, cudaGraphAddMemcpyNodeToSymbol,
     (void **added, void *graph, void *earlier, size_t count, const void *shadow, const void *source, size_t size,
      size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_KEEP);
  return find(&part) ? cudaGraphAddMemcpyNode1D(added, graph, earlier, count, part.address, source, size, part.kind)
                     : real_cudaGraphAddMemcpyNodeToSymbol(added, graph, earlier, count, part.shadow, source, size,
                                                           offset, kind);
}

WRAP(int, cudaGraphAddMemcpyNodeFromSymbol,
     (void **added, void *graph, void *earlier, size_t count, void *target, const void *shadow, size_t size,
      size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_READ);
  return find(&part) ? cudaGraphAddMemcpyNode1D(added, graph, earlier, count, target, part.address, size, part.kind)
                     : real_cudaGraphAddMemcpyNodeFromSymbol(added, graph, earlier, count, target, part.shadow, size,
                                                             offset, kind);
}

WRAP(int, cudaGraphMemcpyNodeSetParamsToSymbol,
     (void *node, const void *shadow, const void *source, size_t size, size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_KEEP);
  return find(&part) ? cudaGraphMemcpyNodeSetParams1D(node, part.address, source, size, part.kind)
                     : real_cudaGraphMemcpyNodeSetParamsToSymbol(node, part.shadow, source, size, offset, kind);
}

WRAP(int, cudaGraphMemcpyNodeSetParamsFromSymbol,
     (void *node, void *target, const void *shadow, size_t size, size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_READ);
  return find(&part) ? cudaGraphMemcpyNodeSetParams1D(node, target, part.address, size, part.kind)
                     : real_cudaGraphMemcpyNodeSetParamsFromSymbol(node, target, part.shadow, size, offset, kind);
}

WRAP(int, cudaGraphExecMemcpyNodeSetParamsToSymbol,
     (void *graph, void *node, const void *shadow, const void *source, size_t size, size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_KEEP);
  return find(&part)
             ? cudaGraphExecMemcpyNodeSetParams1D(graph, node, part.address, source, size, part.kind)
             : real_cudaGraphExecMemcpyNodeSetParamsToSymbol(graph, node, part.shadow, source, size, offset, kind);
}

WRAP(int, cudaGraphExecMemcpyNodeSetParamsFromSymbol,
     (void *graph, void *node, void *target, const void *shadow, size_t size, size_t offset, int kind)) {
  struct part part = PART(.use = CUDA_VARIABLE_READ);
  return find(&part)
             ? cudaGraphExecMemcpyNodeSetParams1D(graph, node, target, part.address, size, part.kind)
             : real_cudaGraphExecMemcpyNodeSetParamsFromSymbol(graph, node, target, part.shadow, size, offset, kind);
}
