/* The archives behind the BLAS routines of the module cublas (shim/blas.h). */
#ifndef GPULD_DRIVER_LINK_BLAS_H
#define GPULD_DRIVER_LINK_BLAS_H

#include "driver/command/options.h"

/* The routines must come before the libraries that they call. So with cuBLAS in the link they go before each operand
 * that is a library, and in any link after the last operand, for which `operand` is null. */
MUST_CHECK struct error *blas_add_routines(const struct options *options, const struct operand *operand,
                                           struct words *command);
/* After every library that may be the host's BLAS. */
MUST_CHECK struct error *blas_add_stand_ins(const struct options *options, struct words *command);

#endif
