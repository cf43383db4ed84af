// Teams that need no leader (devlib/prelude/unison.h). All threads run the team's code, as they can if that only
// computes and starts `parallel` constructs, whose bodies ask OpenMP for nothing but barriers and their own numbers.
#ifndef GPULD_PLUGIN_DEVICE_UNISON_H
#define GPULD_PLUGIN_DEVICE_UNISON_H

#include "plugin/device/code.h"

namespace gpuld {

constexpr uint64_t UNISON_MEMORY = 38 << 10; // of shared memory, for the team's variables

// For a kernel of teams, and once that has been asked about, for the bodies of its `parallel` constructs.
bool is_in_unison(tree function);

// Whether it is the block that hands a body its variables, and the body only reads it: each thread can then have its
// own.
bool is_only_handed_over(tree variable);

} // namespace gpuld

#endif
