/* Tells the host references that are to another library's CUDA variable or kernel from all other undefined ones. */
#ifndef GPULD_DRIVER_LINK_CUDA_STAND_INS_H
#define GPULD_DRIVER_LINK_CUDA_STAND_INS_H

#include "driver/link/cuda_link.h"

/* Adds to the link's stand-ins. */
MUST_CHECK struct error *cuda_stand_ins_find(struct cuda_link *cuda, const struct inputs *inputs);

#endif
