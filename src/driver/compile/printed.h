/* Makes a device object of the text that the plugin has printed. */
#ifndef GPULD_DRIVER_COMPILE_PRINTED_H
#define GPULD_DRIVER_COMPILE_PRINTED_H

#include "driver/compile/device_code.h"

/* `flags` are the object's, beside OBJECT_PRINTED. */
MUST_CHECK struct error *printed_add_object(const struct options *options, const struct device_code_job *job,
                                            struct view notes, uint32_t flags, struct buffer *manifest);

#endif
