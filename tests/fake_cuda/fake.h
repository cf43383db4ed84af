/* A libcuda.so.1 that runs no kernel, and aborts on a call that the real driver forbids or might get wrong in silence.
 *
 *     FAKE_CUDA_DEVICES=2          how many GPUs (1)
 *     FAKE_CUDA_SM=80              their compute capability (90)
 *     FAKE_CUDA_VERSION=13010      the driver's version (13000)
 *     FAKE_CUDA_MEMORY=64M         the memory of each (1G)
 *     FAKE_CUDA_FAIL=NAME:N:ERROR  the Nth call of a function returns an error; `*` counts the calls of all of them
 *     FAKE_CUDA_BUSY=1             queued work finishes only when the host waits for it
 *     FAKE_CUDA_ENDS=1             once `exit` has taken the driver down, calls fail as CUDA's do, and do not abort
 *
 * Handles and device addresses are never reused, so a stale one is always caught, and the host cannot read through a
 * device address. One lock is held for the whole of every call, except while it compiles. */
#ifndef GPULD_FAKE_CUDA_H
#define GPULD_FAKE_CUDA_H

#include "base/buffer.h"
#include "base/vector.h"
#include "device/cuda_driver.h"

#define CUDA_FUNCTION(name, suffix, parameters) CUresult name parameters __asm__(#name #suffix);
#include "device/cuda_driver.def"
#undef CUDA_FUNCTION
/* What cudaDeviceReset calls. */
CUresult cuDevicePrimaryCtxReset(CUdevice device) __asm__("cuDevicePrimaryCtxReset_v2");

CUresult cuGetExportTable(const void **table, const void *id);

/* For tests of captures. The graph itself stands for its executable copy. */
CUresult cuStreamBeginCapture(CUstream stream, int mode) __asm__("cuStreamBeginCapture_v2");
CUresult cuStreamEndCapture(CUstream stream, void **graph);
CUresult cuGraphLaunch(void *graph, CUstream stream);
CUresult cuGraphDestroy(void *graph);

/* Of libnvidia-ptxjitcompiler.so.1, which is a link to this library. */
#define RELOCATABLE_COMPILE "compile for the linker" /* the name under which such a call is counted */
int nvPTXCompilerCreate(void **handle, size_t size, const char *text);
int nvPTXCompilerDestroy(void **handle);
int nvPTXCompilerCompile(void *handle, int count, const char *const *options);
int nvPTXCompilerGetCompiledProgramSize(void *handle, size_t *size);
int nvPTXCompilerGetCompiledProgram(void *handle, void *cubin);
int nvPTXCompilerGetErrorLogSize(void *handle, size_t *size);
int nvPTXCompilerGetErrorLog(void *handle, char *log);

/* For tests; see Driver in support/child.py. */
uint64_t fake_cuda_calls(const char *function); /* or "*" */
uint64_t fake_cuda_alive(const char *kind);
const char *fake_cuda_launches(void); /* a line for each: kernel, device, stream, grid x y z, block x y z */
extern void (*fake_cuda_on_launch)(void **parameters);
/* Where a kernel of the last image that has a state (format/failure.h) would say why it stopped. */
struct failure_report *fake_cuda_report(void);
/* The bytes of the variable to which a name was last bound. */
const void *fake_cuda_bound(const char *name);
/* The hook runs before each call, outside the lock. A result other than 0 is returned in place of making the call. */
void fake_cuda_set_hook(CUresult (*hook)(const char *function));

enum { ERROR_CODE_INVALID_DEVICE = 101, ERROR_CODE_INVALID_PTX = 218 };

#define MOST_GPUS 16
#define MULTIPROCESSORS 132
#define THREADS_PER_MULTIPROCESSOR 2048
#define THREADS_PER_BLOCK 1024

/* A GPU and its primary context, whose handle is this struct's address. */
struct gpu {
  int number;
  unsigned users;
  unsigned long long context_id;
  uint64_t used;
  uint64_t last_work; /* in the default stream */
};

enum kind { MEMORY, VARIABLE, PINNED, STREAM, EVENT, LINK, LIBRARY, KERNEL, GRAPH, USER_OBJECT, KIND_COUNT };

struct resource {
  enum kind kind;
  bool alive;
  void *handle;
  struct gpu *gpu;          /* null in a link, and in a library that is in no context yet */
  struct resource *library; /* of a kernel or variable */
  char *name;               /* of a kernel or variable */
  uint64_t address, size;   /* of memory, a variable or pinned memory */
  void *data;               /* their bytes, or a link's state */
  uint64_t last_work;       /* of a stream or event */
  struct resource *graph;   /* that a stream is captured into, an event was recorded in, or a user object belongs to */
  void (*destroy)(void *), *object; /* of a user object */
};

extern struct fake {
  uint64_t gpu_count, sm, memory, busy, ends;
  struct gpu gpus[MOST_GPUS];
  VECTOR(struct resource *) resources;
  struct buffer launches;
} fake;

enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };

/* Opens every driver function: takes the lock until it returns, counts the call, and fails it if asked to. */
#define BEGIN(need)                                                                                                    \
  __attribute__((cleanup(call_ends))) CUresult injected = call_begins(__func__, need);                                 \
  if (injected)                                                                                                        \
  return injected

CUresult call_begins(const char *function, enum need need);
void call_ends(const CUresult *unused);
/* Takes the lock again after call_ends. */
void call_resumes(const char *function);
void require(bool condition, const char *format, ...) PRINTF_LIKE(2);
void require_success(struct error *error);

/* Null when the thread has no context. */
struct gpu *current_gpu(void);

struct resource *resource_new(enum kind kind);
/* These two abort unless the handle is alive; the second also unless it belongs to the current context. */
struct resource *resource_of(const void *handle, enum kind kind);
struct resource *resource_here(const void *handle, enum kind kind);
void resource_end(struct resource *resource);

/* Gives memory or a variable an address and bytes. */
void memory_place(struct resource *resource, uint64_t size);
/* The live memory or variable that holds an address, or null. */
struct resource *memory_at(uint64_t address);
void stream_add_work(CUstream stream);
/* The graph that a stream is being captured into, or null. */
struct resource *graph_of(CUstream stream);
/* Whether a capture rules out waiting for a stream. During any, the legacy stream cannot be used at all. */
bool stream_is_forbidden(CUstream stream);
/* A graph repeats its copies at each launch. False, with nothing done, unless the stream is being captured. */
bool graph_add_copy(CUstream stream, void *target, const void *source, size_t size);
/* For the calls that a capture forbids unless the thread's mode is relaxed. */
void require_no_strict_capture(void);

#endif
