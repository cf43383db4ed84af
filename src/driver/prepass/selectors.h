/* GCC settles `kind(host)` and `kind(nohost)` in OpenMP's selectors as it parses, as if there were no device. */
#ifndef GPULD_DRIVER_PREPASS_SELECTORS_H
#define GPULD_DRIVER_PREPASS_SELECTORS_H

#include "driver/prepass/lines.h"

/* Makes them `cpu` and `gpu`, which the plugin settles, in a line of an OpenMP directive. True if there were any. */
bool selectors_respell(struct view *line);

#endif
