// `kernels` regions, which become host code that launches `parallel` and `serial` constructs.
#ifndef GPULD_PLUGIN_KERNELS_KERNELS_H
#define GPULD_PLUGIN_KERNELS_KERNELS_H

namespace gpuld {

// Two steps for those of `constructs` that are `kernels`. The second puts their launches in their place.
void schedule_regions();
void split_regions();

} // namespace gpuld

#endif
