/* The CUDA driver, opened at first use. gpuld declares what it needs itself, so building it takes no toolkit. */
#ifndef GPULD_DEVICE_CUDA_DRIVER_H
#define GPULD_DEVICE_CUDA_DRIVER_H

#include "device/code.h"

typedef int CUresult, CUdevice;
typedef uint64_t CUdeviceptr;
typedef void *CUcontext, *CUstream, *CUevent, *CUlinkState, *CUlibrary, *CUmodule, *CUkernel, *CUfunction;

enum {
#define CUDA_CONSTANT(name, value) name = (value),
#include "device/cuda_constants.def"
#undef CUDA_CONSTANT
};

/* CUDA_MEMCPY2D and CUDA_MEMCPY3D. A side's `type` says which of its addresses counts. */
struct copy_2d {
  struct side_2d {
    size_t x, y;
    int type;
    void *host;
    CUdeviceptr device;
    void *array;
    size_t pitch;
  } source, target;
  size_t width, height;
};

struct copy_3d {
  struct side_3d {
    size_t x, y, z, level;
    int type;
    void *host;
    CUdeviceptr device;
    void *array, *reserved;
    size_t pitch, height;
  } source, target;
  size_t width, height, depth;
};

struct cuda_driver {
#define CUDA_FUNCTION(name, suffix, parameters) CUresult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#include "device/cuda_driver.def"
#undef CUDA_FUNCTION
};

/* Null until cuda_start has succeeded. */
extern _Atomic(const struct cuda_driver *) cuda;

MUST_CHECK struct error *cuda_start(void);
/* False in a child forked after the driver started, and once the process is exiting: there, nothing is given back. */
bool cuda_is_usable(void);
bool cuda_was_forked(void);
MUST_CHECK struct error *cuda_check_fork(void);

/* `device` may be null. A fault that CUDA cannot recover from is remembered in it. */
MUST_CHECK struct error *cuda_error(struct device *device, const char *function, CUresult result);

static inline struct error *cuda_check(struct device *device, const char *function, CUresult result) {
  return result == CUDA_SUCCESS ? NULL : cuda_error(device, function, result);
}

#define CUDA(device, function, ...) cuda_check(device, #function, cuda->function(__VA_ARGS__))

#endif
