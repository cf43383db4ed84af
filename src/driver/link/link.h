/* The link step. Only the host linker knows which objects a command takes, so it is asked: a trial link's output holds
 * the device code of exactly those. The last link then adds the library record that describes them.
 *
 * When no GPU code turns up, the trial is the user's own command, and its output is the result. */
#ifndef GPULD_DRIVER_LINK_LINK_H
#define GPULD_DRIVER_LINK_LINK_H

#include "driver/command/options.h"

/* Every source among the operands has been replaced by its object. */
MUST_CHECK struct error *link_operands(const struct options *options);

#endif
