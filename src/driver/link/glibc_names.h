/* Device code is compiled with the host's headers, so `assert` and hardening flags call functions that only glibc has.
 * Each gets a device function that calls the plain equivalent. */
#ifndef GPULD_DRIVER_LINK_GLIBC_NAMES_H
#define GPULD_DRIVER_LINK_GLIBC_NAMES_H

#include "tool/pool.h"

/* A PTX module that defines the name, or null when it is not one of these. */
const char *glibc_name_define(const char *name);

#endif
