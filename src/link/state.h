/* What the device library needs of an image: its state (format/failure.h), and the driver's heap. */
#ifndef GPULD_LINK_STATE_H
#define GPULD_LINK_STATE_H

#include "device/device.h"
#include "link/plan.h"

/* Adds the PTX that defines a state. */
void state_define(struct buffer *text, const char *name);
bool state_is_needed(const struct plan *plan);
/* Readies the device for an image, and the image's cubin for the device. */
MUST_CHECK struct error *state_prepare(struct device *device, const struct plan *plan, struct buffer *cubin);

#endif
