/* Code on a GPU: a linked cubin, loaded as a module, and its kernels and variables. The checked device has modules
 * too, which it loads its own way. One thread at a time may use a module. */
#ifndef GPULD_DEVICE_CODE_H
#define GPULD_DEVICE_CODE_H

#include "device/device.h"

struct module;
struct program;

/* Where a variable lives that the cubin leaves undefined. */
struct module_binding {
  const char *name;
  uint64_t address;
};

/* The bindings' names must outlast the module. */
MUST_CHECK struct error *module_load(struct device *device, struct view cubin, const struct module_binding *bindings,
                                     size_t binding_count, struct module **module);
/* Takes a program of the checked device, even when it fails. */
MUST_CHECK struct error *module_of_program(struct program *program, struct module **module);
/* Waits for the device first. It enters the device itself, and only frees host memory when that cannot be done. */
void module_unload(struct device *device, struct module *module);
/* The address is 0 when the device linker has dropped the variable as unused. */
MUST_CHECK struct error *module_variable(struct device *device, struct module *module, const char *name, bool managed,
                                         uint64_t *address);

struct kernel {
  void *handle;   /* CUkernel */
  void *function; /* CUfunction */
  unsigned most_threads;
  const char *description; /* for messages; lasts as long as the module */
};

MUST_CHECK struct error *module_kernel(struct device *device, struct module *module, const char *name,
                                       const char *description, struct kernel *kernel);
/* Gives kernels the attributes that users have set on their namesakes in an earlier module. */
MUST_CHECK struct error *module_inherit(struct device *device, struct module *module, const struct module *earlier);
/* How many blocks of a size the whole GPU runs at once. */
MUST_CHECK struct error *kernel_resident_blocks(struct device *device, const struct kernel *kernel, unsigned threads,
                                                unsigned *blocks);

/* Raises the size of each thread's stack, which limits the kernels whose need the device link cannot work out. */
MUST_CHECK struct error *kernels_need_stack(struct device *device, uint64_t size);

struct grid {
  unsigned blocks[3], threads[3], shared_size;
  uint64_t gangs; /* these three say what the threads stand for */
  unsigned workers, lanes;
};

static inline uint64_t grid_blocks(const struct grid *grid) {
  return (uint64_t)grid->blocks[0] * grid->blocks[1] * grid->blocks[2];
}

MUST_CHECK struct error *kernel_launch(struct device *device, struct queue *queue, const struct kernel *kernel,
                                       struct grid grid, void **parameters);
/* The same on a GPU, in any CUstream. */
MUST_CHECK struct error *kernel_launch_in(struct device *device, void *stream, const struct kernel *kernel,
                                          struct grid grid, void **parameters);
/* Lets a GPU's kernel have more shared memory than the usual 48 KiB. */
MUST_CHECK struct error *kernel_allow_shared(struct device *device, const struct kernel *kernel, unsigned size);

/* CUDA_KERNEL_NODE_PARAMS, which cudart's form of it matches up to `handle`. */
struct kernel_node {
  const void *function;
  unsigned grid[3], block[3], shared_size;
  void **parameters, **extra;
  const void *handle, *context;
};

/* These two are false when the driver has not been started, or refuses. */
bool kernel_node_read(void *graph_node, struct kernel_node *node);
/* Of the thread's current context. It is never used again, even for the same context after a reset. */
bool context_id_read(unsigned long long *id);

/* These take any CUstream, and not only a queue's. */
bool stream_is_capturing(void *stream);
MUST_CHECK struct error *stream_copy(struct device *device, void *stream, uint64_t target, uint64_t source,
                                     uint64_t size);
/* Waits for every stream of the context, whoever made it. */
MUST_CHECK struct error *streams_wait(struct device *device);

#endif
