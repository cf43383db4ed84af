/* The names in GPULD_DISABLE. */
#ifndef GPULD_DRIVER_COMPILE_SWITCHES_H
#define GPULD_DRIVER_COMPILE_SWITCHES_H

#include "tool/pool.h"

/* Adds those of the listed names that are the plugin's. Fails on one that neither it nor the runtime has. */
MUST_CHECK struct error *switches_for_plugin(struct words *names);

#endif
