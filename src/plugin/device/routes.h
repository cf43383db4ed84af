// The pointers that a kernel finds in its items, and in what those lead to (format/records.h).
#ifndef GPULD_PLUGIN_DEVICE_ROUTES_H
#define GPULD_PLUGIN_DEVICE_ROUTES_H

#include "plugin/device/code.h"

namespace gpuld {

struct Routing {
  // The routes that each block is the first to go through: their numbers, and what to say if they are absent.
  std::map<basic_block, std::map<size_t, std::string>> guards;
  // The statements that call a type-bound procedure through the host's table, and the object's name.
  std::map<gimple *, std::string> host_dispatches;
};

// Of the kernels so far, and of the bodies of their `parallel` constructs.
extern Routing routing;

// Fills `site.journey`. The site has its trip program, and the kernel still reads each item through its slot.
void find_routes(const Code &code, Site &site);
// Adds the function to `unit.routines`, if its pointers can be traced.
void describe_routine(tree function);

} // namespace gpuld

#endif
