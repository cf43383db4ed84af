// The OpenMP that only newer releases of GCC accept, and that the runtime cannot serve.
#include "plugin/openmp/openmp.h"

namespace gpuld {

// GCC leaves these to its own runtime, which runs every region on the host if no device can meet them.
static void refuse_requirements() {
  static const struct {
    omp_requires bit;
    const char *name;
  } unmet[] = {{OMP_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory"},
               {OMP_REQUIRES_REVERSE_OFFLOAD, "reverse_offload"}};
  for (const auto &requirement : unmet)
    if (omp_requires_mask & requirement.bit)
      sorry_at(UNKNOWN_LOCATION, "gpuld does not support %<requires %s%>, in %s", requirement.name,
               main_input_filename);
}

void adapt_openmp_additions() {
  refuse_requirements();
  cgraph_node *node;
  FOR_EACH_FUNCTION (node) {
    if (has_attribute(node->decl, "omp declare target indirect"))
      sorry_at(DECL_SOURCE_LOCATION(node->decl),
               "gpuld does not support %<indirect%>; take the address of %qD in device code", node->decl);
  }
}

} // namespace gpuld
