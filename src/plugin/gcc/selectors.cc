#include "plugin/gcc/selectors.h"

namespace gpuld {

static tree properties_of(tree selector, omp_device_kind_arch_isa sort) {
#if BUILDING_GCC_MAJOR >= 14
  static const omp_ts_code codes[] = {OMP_TRAIT_DEVICE_KIND, OMP_TRAIT_DEVICE_ARCH, OMP_TRAIT_DEVICE_ISA};
  tree trait = omp_get_context_selector(selector, OMP_TRAIT_SET_DEVICE, codes[sort]);
#else
  static const char *const names[] = {"kind", "arch", "isa"};
  tree trait = omp_get_context_selector(selector, "device", names[sort]);
#endif
  return trait ? TREE_VALUE(trait) : NULL_TREE;
}

std::vector<DeviceTrait> device_traits(tree selector) {
  std::vector<DeviceTrait> traits;
  for (omp_device_kind_arch_isa sort : {omp_device_kind, omp_device_arch, omp_device_isa})
    for (tree property = properties_of(selector, sort); property; property = TREE_CHAIN(property)) {
      tree name = TREE_VALUE(property) ? TREE_VALUE(property) : TREE_PURPOSE(property);
      traits.push_back({sort, TREE_CODE(name) == STRING_CST ? TREE_STRING_POINTER(name) : IDENTIFIER_POINTER(name)});
    }
  return traits;
}

#if BUILDING_GCC_MAJOR >= 15
tree *variants_of_metadirective(tree node) {
  return TREE_CODE(node) == OMP_METADIRECTIVE ? &OMP_METADIRECTIVE_VARIANTS(node) : nullptr;
}

void settle_metadirective(tree *node) {
  vec<omp_variant> candidates = omp_early_resolve_metadirective(*node);
  if (!candidates.is_empty() && !candidates[0].dynamic_selector) {
    tree empty = build_empty_stmt(EXPR_LOCATION(*node));
    *node = sequence({candidates[0].alternative ? candidates[0].alternative : empty,
                      candidates[0].body ? candidates[0].body : empty});
  }
  candidates.release();
}
#else
tree *variants_of_metadirective(tree) {
  return nullptr;
}

void settle_metadirective(tree *) {}
#endif

} // namespace gpuld
