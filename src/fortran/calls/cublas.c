/* The routines that take no handle use the thread's own, so a stream that is set on cublasGetHandle's holds for them.
 */
#include "fortran/calls/blas.h"

#include "cublas_base_prototypes.h"
#include "cublas_handles_prototypes.h"

#define GET_POINTER_MODE cublasGetPointerMode_v2
#define SET_POINTER_MODE cublasSetPointerMode_v2
#include "fortran/calls/pointer_mode.h"

const char *cublasGetStatusString(int status);

static struct blas_state *own_state(void) {
  return gpuld_blas_state(cublasCreate_v2);
}

/* Creating a handle makes a context current if none was, and each context has its own state. */
CALL(int, gpuld_cublasInit, (void)) {
  void *handle;
  if (own_state()->handle)
    return CUBLAS_STATUS_SUCCESS;
  int status = cublasCreate_v2(&handle);
  if (status == CUBLAS_STATUS_SUCCESS)
    own_state()->handle = handle;
  return status;
}

CALL(int, gpuld_cublasShutdown, (void)) {
  struct blas_state *state = own_state();
  void *handle = state->handle;
  state->handle = NULL;
  return handle ? cublasDestroy_v2(handle) : CUBLAS_STATUS_SUCCESS;
}

void gpuld_cublas_insist(const char *routine, int status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    gpuld_argument_refuse(routine, NULL, cublasGetStatusString(status));
}

void *gpuld_cublasGetHandle(void) {
  void *handle = own_state()->handle;
  if (handle)
    return handle;
  gpuld_cublas_insist("cublasCreate", gpuld_cublasInit());
  return own_state()->handle;
}

CALL(int, gpuld_cublasSetKernelStream, (const struct argument *stream)) {
  ROUTINE("cublasSetKernelStream");
  return cublasSetStream_v2(gpuld_cublasGetHandle(), as_stream(GIVEN(stream)));
}

static void note_status(int status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    own_state()->status = status;
}

CALL(int, gpuld_cublasGetError, (void)) {
  struct blas_state *state = own_state();
  int status = state->status;
  state->status = CUBLAS_STATUS_SUCCESS;
  return status;
}

#include "cublas_base_calls.h"
#include "cublas_handles_calls.h"
