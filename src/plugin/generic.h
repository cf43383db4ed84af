// The plugin's work on GENERIC, where constructs still have the shape of the source.
#ifndef GPULD_PLUGIN_GENERIC_H
#define GPULD_PLUGIN_GENERIC_H

namespace gpuld {

// Arranges to visit every construct after the front end has finished and before anything is gimplified.
void hook_generic();

} // namespace gpuld

#endif
