// The OpenMP that only newer releases of GCC accept, and that the runtime cannot serve.
#include "plugin/openmp/openmp.h"

#include "plugin/read/openmp_nests.h"

#include "plugin/gcc/trees.h"

namespace gpuld {

// GCC leaves these to its own runtime, which runs every region on the host if no device can meet them.
static void refuse_requirements(location_t location) {
  static const struct {
    omp_requires bit;
    const char *name, *fix;
  } unmet[] = {{OMP_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory", "map the data instead"},
               {OMP_REQUIRES_REVERSE_OFFLOAD, "reverse_offload", "end the region before the host's part"},
               {REQUIRES_SELF_MAPS, "self_maps", "map the data instead"}};
  for (const auto &requirement : unmet)
    if (omp_requires_mask & requirement.bit)
      error_at(location, "gpuld does not support %<requires %s%>, which %s has; %s", requirement.name,
               main_input_filename, requirement.fix);
}

// Under `tile`, the threads of a combined construct would share the original loops' indices.
static void refuse_generated_loops(tree target) {
  any_node(target, [](tree node) {
    if (is_openmp_loop(node) && !is_outer_part(node) && awaits_transformation(node))
      error_at(EXPR_LOCATION(node),
               "gpuld does not support a directive on the loops that %<tile%> or %<unroll%> makes; "
               "remove the transformation");
    return false;
  });
}

void refuse_openmp_additions() {
  location_t region = UNKNOWN_LOCATION;
  cgraph_node *function;
  FOR_EACH_FUNCTION (function) {
    if (has_attribute(function->decl, "omp declare target indirect"))
      error_at(DECL_SOURCE_LOCATION(function->decl),
               "gpuld does not support %<indirect%>; take the address of %qD in device code", function->decl);
    any_node(DECL_SAVED_TREE(function->decl), [&](tree node) {
      if (TREE_CODE(node) == OMP_TARGET) {
        region = EXPR_LOCATION(node);
        refuse_generated_loops(node);
      }
      if (TREE_CODE(node) == OMP_CLAUSE && has_iterator(node))
        error_at(OMP_CLAUSE_LOCATION(node), "gpuld does not support %<iterator%> in a clause that moves data; "
                                            "put a data directive in a loop");
      if (is_interop(node))
        error_at(EXPR_LOCATION(node), "gpuld does not support %<interop%>; call %<acc_get_cuda_stream%> for a stream");
      return false;
    });
  }
  refuse_requirements(region);
}

} // namespace gpuld
