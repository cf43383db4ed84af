/* A version script that ends in `local: *` would hide every marker, so the link gets a copy that names them. */
#ifndef GPULD_DRIVER_LINK_VERSION_SCRIPT_H
#define GPULD_DRIVER_LINK_VERSION_SCRIPT_H

#include "driver/link/markers.h"

/* Links a library of nothing but these names, to see what the scripts make of them. Gives its host_object_definitions.
 */
MUST_CHECK struct error *version_script_probe(enum tool compiler, const struct linker_flags *flags,
                                              const struct words *names, const struct table **exported);
/* Points the flag at a copy of its script, in which each exported marker has the version of its twin. */
MUST_CHECK struct error *version_script_add_markers(const struct linker_value *script, const struct markers *markers);

#endif
