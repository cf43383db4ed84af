/* All that a program may use and does not define: the calls of format/checked_calls.h, those that clang's
 * instrumentation makes, and the host's libraries, in place of libdevice and of instructions that the CPU lacks. */
#ifndef GPULD_DEVICE_CHECKED_STAND_INS_H
#define GPULD_DEVICE_CHECKED_STAND_INS_H

#include "base/view.h"

/* Null if there is none. It knows the host's functions that checked_prepare has met. */
void *stand_in_find(struct view name);

/* For a function that nothing defines, and that the GPU's compiler has proved is never called. */
void stand_in_missing(void);

#endif
