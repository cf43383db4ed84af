/* What the cudart wraps in a user's library (src/shim) ask of the runtime. Like the records, this never changes.
 *
 * The real cudart stays in charge. A wrap only swaps a host stub for a CUkernel, or a host shadow for a device address;
 * what the runtime does not know goes through untouched. After a failure the runtime has printed its message, and gives
 * null, for which cudart then returns and records an error code of its own. */
#ifndef GPULD_FORMAT_CUDA_CALLS_H
#define GPULD_FORMAT_CUDA_CALLS_H

#include "format/records.h"

#include <stdbool.h>
#include <stddef.h>

struct cuda_caller {
  struct library_record *library;
  int (*get_device)(int *number); /* cudaGetDevice of the library's own cudart */
};

/* `fatbin` is the container of the object that defines the kernel or variable. It is null for a stand-in: a host shadow
 * that the link step made up for another library's variable, whose name is then among the library's imports. The shadow
 * of a managed variable is a pointer. `name` lasts as long as the library. */
void gpuld_cuda_register(struct library_record *library, const void *fatbin, const void *host, const char *name,
                         bool is_managed);
/* Points the shadows of managed variables at their homes. */
bool gpuld_cuda_start_managed(const struct cuda_caller *caller);

/* An odd value that stands for the kernel for good, and is quick to look up; null when the stub is not the runtime's.
 */
const void *gpuld_cuda_token(const struct cuda_caller *caller, const void *stub);

enum cuda_kernel_use {
  CUDA_KERNEL_INSPECT,
  CUDA_KERNEL_LAUNCH,        /* into `stream` */
  CUDA_KERNEL_LAUNCH_TOKEN,  /* the same, from a token */
  CUDA_KERNEL_KEEP,          /* in a graph, or as a handle */
  CUDA_KERNEL_KEEP_FUNCTION, /* the same, but gives the CUfunction */
};

/* Gives the CUkernel for the current device. */
const void *gpuld_cuda_kernel(const struct cuda_caller *caller, const void *stub, enum cuda_kernel_use use,
                              void *stream);
/* The architecture that a kernel which has been looked up was compiled for, or 0. The driver knows only the oldest in
 * its whole image, and CUB chooses its algorithms by this. */
int gpuld_cuda_ptx_version(const struct cuda_caller *caller, const void *stub, const void *kernel);
/* Fills a cudaKernelNodeParams, with the stub, if a graph's node launches one of the runtime's kernels. */
bool gpuld_cuda_kernel_node(void *node, void *parameters);

/* `<<<>>>` leaves its configuration in the cudart of the library where it is written, and then calls the kernel's stub,
 * whose library may have another. So the stub's wraps use the caller's cudart, which then also records any error. */
struct cuda_launcher {
  struct library_record *library;
  void (*pop)(void);       /* __cudaPopCallConfiguration */
  void (*launch[2])(void); /* __cudaLaunchKernel, and its form for per-thread streams */
};

void gpuld_cuda_launch_begin(const struct cuda_launcher *launcher);
/* The launcher of the thread's innermost `<<<>>>`, or else `own`. The second gives the first's last answer again. */
const struct cuda_launcher *gpuld_cuda_launch_take(const struct cuda_launcher *own);
const struct cuda_launcher *gpuld_cuda_launch_taken(const struct cuda_launcher *own);
/* Says that no cudart within reach had a configuration. */
void gpuld_cuda_launch_lost(const struct cuda_launcher *own);

enum cuda_variable_use {
  CUDA_VARIABLE_READ,
  CUDA_VARIABLE_WRITE,       /* to every copy */
  CUDA_VARIABLE_WRITE_ASYNC, /* the same, in `stream` */
  CUDA_VARIABLE_KEEP,        /* its address may be written to at any time */
};

struct cuda_variable {
  enum cuda_variable_use use;
  unsigned copy; /* from 0; only a `__constant__` has more than one */
  void *stream;
  char *address; /* null after a failure, and past the last copy */
  size_t size;
};

/* False when the shadow is not the runtime's. */
bool gpuld_cuda_variable(const struct cuda_caller *caller, const void *shadow, struct cuda_variable *variable);

#endif
