#include "plugin/data/gaps.h"

#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"

namespace gpuld {

tree tagged_size(section_tag tag, tree address) {
  return build2(BIT_IOR_EXPR, sizetype, fold_convert(sizetype, address),
                build_int_cstu(sizetype, static_cast<uint64_t>(tag) << SECTION_TAG_SHIFT));
}

// An allocatable has no gaps, and its `span` may never have been set.
static tree size_from(tree descriptor, section_tag tag = SECTION_SPANNED) {
  if (lang_hooks.decls.omp_allocatable_p(create_tmp_var_raw(TREE_TYPE(descriptor))) || is_field(descriptor, "_data"))
    return NULL_TREE;
  return tagged_size(tag, take_address_of(unshare_expr(descriptor)));
}

tree described_size(tree variable) {
  if (!lang_GNU_Fortran() || !DECL_P(variable))
    return NULL_TREE;
  // Code reaches an assumed-shape dummy through a local pointer, which stands for it.
  tree declared = lang_hooks.decls.omp_report_decl(variable), type = TREE_TYPE(declared);
  tree object = POINTER_TYPE_P(type) ? build1(INDIRECT_REF, TREE_TYPE(type), declared) : declared;
  return is_descriptor(object) ? size_from(object, declared == variable ? SECTION_SPANNED : SECTION_DESCRIPTOR)
                               : NULL_TREE;
}

static tree descriptor_of_data(tree pointer) {
  return is_field(pointer, "data") && is_descriptor(TREE_OPERAND(pointer, 0)) ? TREE_OPERAND(pointer, 0) : NULL_TREE;
}

static tree described_item(tree clause) {
  tree item = OMP_CLAUSE_DECL(clause), next = OMP_CLAUSE_CHAIN(clause), section = NULL_TREE;
  // A section of a component of fixed size is the element at the section's address.
  if (TREE_CODE(item) == ARRAY_REF)
    any_node(TREE_OPERAND(item, 1), [&](tree node) {
      section = descriptor_of_data(node);
      return section && is_generated(section, "parm");
    });
  if (!INDIRECT_REF_P(item))
    return section && is_generated(section, "parm") ? size_from(section) : NULL_TREE;
  tree pointer = tree_strip_nop_conversions(TREE_OPERAND(item, 0));
  if (tree descriptor = descriptor_of_data(pointer))
    return size_from(descriptor);
  if (!DECL_P(pointer) || is_descriptor(item))
    return NULL_TREE;
  // An optional pointer's data goes through a temporary.
  bool has_descriptor = next && is_map(next, GOMP_MAP_TO_PSET) && is_descriptor(OMP_CLAUSE_DECL(next));
  return has_descriptor && !DECL_NAME(pointer) ? size_from(OMP_CLAUSE_DECL(next)) : described_size(pointer);
}

static bool moves_data(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP)
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_TO || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FROM;
  static const gomp_map_kind others[] = {GOMP_MAP_POINTER,        GOMP_MAP_TO_PSET, GOMP_MAP_ALWAYS_POINTER,
                                         GOMP_MAP_ATTACH_DETACH,  GOMP_MAP_ATTACH,  GOMP_MAP_DETACH,
                                         GOMP_MAP_FORCE_DEVICEPTR};
  return !std::count(std::begin(others), std::end(others), OMP_CLAUSE_MAP_KIND(clause));
}

void describe_sections(tree function) {
  if (!lang_GNU_Fortran())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    if (TREE_CODE(*node) == OMP_CLAUSE && moves_data(*node))
      if (tree size = described_item(*node))
        OMP_CLAUSE_SIZE(*node) = size;
    return true;
  });
}

void describe_implicit_array(tree clause, tree variable, gimple_seq *before) {
  tree size = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && moves_data(clause) ? described_size(variable) : NULL_TREE;
  if (!size || OMP_CLAUSE_DECL(clause) == variable)
    return;
  OMP_CLAUSE_SIZE(clause) = create_tmp_var(sizetype);
  gimplify_assign(OMP_CLAUSE_SIZE(clause), size, before);
}

} // namespace gpuld
