/* Tells the host references that are to another library's CUDA variable or kernel from all other undefined ones. */
#ifndef GPULD_DRIVER_CUDA_STAND_INS_H
#define GPULD_DRIVER_CUDA_STAND_INS_H

#include "driver/cuda/link.h"

/* Adds to the link's stand-ins. */
MUST_CHECK struct error *cuda_stand_ins_find(struct cuda_link *cuda, const struct inputs *inputs);
/* `<<<>>>` leaves its configuration in the caller's cudart, and the stub looks for it in its own. Where the two differ,
 * cudart skips the launch and the caller sees no error. This warns of such stubs; cudaLaunchKernel can still use them.
 */
void cuda_stand_ins_check_launches(const struct inputs *inputs, bool cudart_is_static);

#endif
