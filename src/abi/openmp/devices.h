/* Which device an OpenMP device number means. */
#ifndef GPULD_ABI_OPENMP_DEVICES_H
#define GPULD_ABI_OPENMP_DEVICES_H

#include "abi/openmp/api.h"
#include "runtime/call.h"

/* For a routine, which names its device. Fails when the number is neither a device's nor the host's. */
MUST_CHECK struct error *openmp_device(int number, struct device_choice *choice);

/* Begins a directive's call. On the host it enters nothing and leaves the table null. call_end must follow. */
MUST_CHECK struct error *openmp_call_begin(struct call *call, const struct openmp_directive *directive);

#endif
