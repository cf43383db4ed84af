/* Runs a site's trip program (format/records.h). */
#ifndef GPULD_RUNTIME_TRIPS_H
#define GPULD_RUNTIME_TRIPS_H

#include "runtime/launch.h"

/* How many gangs give each thread one iteration of the kernel's longest loop; 0 when that cannot be told. Until the
 * data is mapped, only what is passed by value can be read. */
uint64_t trips_gangs_wanted(const struct site_record *site, const struct launch *launch, bool is_mapped,
                            unsigned workers, unsigned vector_length);

#endif
