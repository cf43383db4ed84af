// Sites: one for each directive that calls the runtime.
#ifndef GPULD_PLUGIN_DATA_SITES_H
#define GPULD_PLUGIN_DATA_SITES_H

namespace gpuld {

// After omplower: adds a site, with its items, for each OpenACC construct of the current function.
void collect_sites();

} // namespace gpuld

#endif
