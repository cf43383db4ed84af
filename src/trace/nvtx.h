/* Ranges for NVIDIA's profilers, which name their library in NVTX_INJECTION64_PATH. */
#ifndef GPULD_TRACE_NVTX_H
#define GPULD_TRACE_NVTX_H

#include <stdbool.h>

/* Call it once. False when no profiler is attached; the other two then do nothing. */
bool nvtx_attach(void);
void nvtx_push(const char *label);
void nvtx_pop(void);

#endif
