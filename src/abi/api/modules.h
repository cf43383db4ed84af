/* What the code behind the Fortran modules (fortran/calls) needs of the runtime. */
#ifndef GPULD_ABI_API_MODULES_H
#define GPULD_ABI_API_MODULES_H

#include <stdbool.h>
#include <stddef.h>

/* With no `argument`, the complaint is about the whole call. */
_Noreturn void gpuld_argument_refuse(const char *routine, const char *argument, const char *complaint);

/* Neither bit is set for memory that both can use, or when there is no driver. It starts the driver. */
enum { SIDE_HOST = 1, SIDE_GPU = 2 };
unsigned gpuld_memory_side(const void *address);

/* Whether a call's arrays are in a GPU's memory. It is an error if only some are. */
bool gpuld_blas_is_for_gpu(const char *routine, const void *const *arrays, size_t count);
_Noreturn void gpuld_blas_is_missing(const char *routine);

struct blas_state {
  void *handle;
  int status;
};

/* There is one for each thread, CUDA context and copy of cuBLAS, which any of its functions names. It starts as zeros,
 * and stays where it is until the next call. */
struct blas_state *gpuld_blas_state(const void *cublas);

/* As nvtx_function. */
void (*gpuld_nvtx_function(unsigned number))(void);

#endif
