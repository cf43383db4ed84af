// `routine bind`: device code calls another function than the host does.
#ifndef GPULD_PLUGIN_MODEL_BINDINGS_H
#define GPULD_PLUGIN_MODEL_BINDINGS_H

#include "plugin/model/unit.h"

namespace gpuld {

// On GENERIC.
void bind_routine(tree function, tree target);
bool is_bound(tree function);

// While one of these exists, every call is as device code makes it.
class BoundCalls {
public:
  BoundCalls();
  ~BoundCalls();
  BoundCalls(const BoundCalls &) = delete;
  BoundCalls &operator=(const BoundCalls &) = delete;

private:
  std::map<gcall *, tree> originals;
};

} // namespace gpuld

#endif
