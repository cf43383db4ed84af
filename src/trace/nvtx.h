/* Ranges for NVIDIA's profilers, which name their library in NVTX_INJECTION64_PATH. */
#ifndef GPULD_TRACE_NVTX_H
#define GPULD_TRACE_NVTX_H

#include <stdbool.h>

enum { NVTX_VERSION = 3 };
/* The numbers of NVTX's core functions. Those with a label take it as ASCII. */
enum {
  NVTX_MARK = 2,
  NVTX_RANGE_START = 5,
  NVTX_RANGE_END = 7,
  NVTX_RANGE_PUSH_EVENT = 8,
  NVTX_RANGE_PUSH = 9,
  NVTX_RANGE_POP = 11
};

/* These two may call dlopen. False, or null, when no profiler is attached; the other two then do nothing. */
bool nvtx_attach(void);
void (*nvtx_function(unsigned number))(void);
void nvtx_push(const char *label);
void nvtx_pop(void);

#endif
