// Names the release of GCC that takes a construct which this one refuses.
#ifndef GPULD_PLUGIN_GCC_NEWER_H
#define GPULD_PLUGIN_GCC_NEWER_H

namespace gpuld {

// Call these before and after the file is parsed.
void watch_for_newer_constructs();
void explain_newer_constructs();

} // namespace gpuld

#endif
