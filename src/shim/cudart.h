/* What the cudart wraps share (format/cuda_calls.h says how they work). They declare cudart's functions themselves, so
 * building gpuld takes no toolkit. */
#ifndef GPULD_SHIM_CUDART_H
#define GPULD_SHIM_CUDART_H

#include "format/cuda_calls.h"

#define CUDART __attribute__((visibility("default")))

/* Declares real_NAME, which is cudart's, and opens the definition of the wrap. cudart's are weak, because each
 * version lacks a few, and then nothing calls their wraps. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a parameter list cannot be put in parentheses */
#define WRAP(result, name, parameters)                                                                                 \
  CUDART __attribute__((weak)) result real_##name parameters __asm__("__real_" #name);                                 \
  result wrap_##name parameters __asm__("__wrap_" #name);                                                              \
  result wrap_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

#define PER_THREAD_STREAM ((void *)2)

extern struct library_record gpuld_record __asm__(LIBRARY_SYMBOL) __attribute__((visibility("hidden")));
extern const struct cuda_caller gpuld_cuda_caller __attribute__((visibility("hidden")));

#endif
