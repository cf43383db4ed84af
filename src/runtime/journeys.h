/* Joins what a kernel does with pointers to what the routines of other files do with those that it lends them. */
#ifndef GPULD_RUNTIME_JOURNEYS_H
#define GPULD_RUNTIME_JOURNEYS_H

#include "map/routes.h"

/* Gives null if the kernel has no route. */
MUST_CHECK struct error *journeys_join(const struct site_record *site, struct routes **routes);

#endif
