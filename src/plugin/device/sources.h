#ifndef GPULD_PLUGIN_DEVICE_SOURCES_H
#define GPULD_PLUGIN_DEVICE_SOURCES_H

#include "plugin/device/touches.h"

namespace gpuld {

struct Sources {
  std::set<gimple *> constant_loads;    // of a kernel's arguments, or of device memory that it never writes
  std::map<gimple *, unsigned> objects; // two loads or stores with different numbers never meet

  // The kernel does nothing but compute in memory that the host cannot see, if the pointers at these offsets of its
  // argument block lead to such.
  bool is_contained = false;
  std::set<int64_t> roots;
};

Sources find_sources(const Code &code, const Site &site);

} // namespace gpuld

#endif
