// One that the file maps is taken as under `declare link`, so device code finds the copy that is present. One that only
// OpenMP's `target update` names, itself or by a reference to its class, is taken as under `declare target`. GCC has
// lowered every construct by then, so they treat the variable as they would any other.
#include "plugin/data/globals.h"

#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"

namespace gpuld {

static std::set<tree> mapped_globals, updated_globals, adopted_globals;
static std::set<tree> updated_types; // through a reference

static void note_global(tree place, std::set<tree> &globals) {
  tree variable = get_base_address(place);
  if (variable && VAR_P(variable) && is_global_var(variable))
    globals.insert(keep(variable));
}

static void note_update(tree item) {
  tree reference = INDIRECT_REF_P(item) || TREE_CODE(item) == MEM_REF ? TREE_OPERAND(item, 0) : item;
  if (TREE_CODE(TREE_TYPE(reference)) == REFERENCE_TYPE && AGGREGATE_TYPE_P(TREE_TYPE(TREE_TYPE(reference))))
    updated_types.insert(keep(TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(reference)))));
  note_global(item, updated_globals);
}

static void note_mapping_call(tree call) {
  tree callee = get_callee_fndecl(call);
  std::string name = callee && DECL_NAME(callee) ? name_of(callee) : "";
  if (!call_expr_nargs(call) || (!startswith(name.c_str(), "acc_") && name != "omp_target_associate_ptr"))
    return;
  tree address = without_conversions(CALL_EXPR_ARG(call, 0));
  if (TREE_CODE(address) == ADDR_EXPR)
    note_global(TREE_OPERAND(address, 0), mapped_globals);
}

void note_mapped_globals(const std::vector<tree> &functions) {
  if (lang_GNU_Fortran())
    return;
  for (tree function : functions)
    each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
      if (TREE_CODE(*node) == CALL_EXPR)
        note_mapping_call(*node);
      omp_clause_code code = TREE_CODE(*node) == OMP_CLAUSE ? OMP_CLAUSE_CODE(*node) : OMP_CLAUSE_ERROR;
      if (code == OMP_CLAUSE_TO || code == OMP_CLAUSE_FROM)
        note_update(OMP_CLAUSE_DECL(*node));
      else if (code == OMP_CLAUSE_MAP && !is_map(*node, GOMP_MAP_FIRSTPRIVATE_POINTER))
        note_global(OMP_CLAUSE_DECL(*node), mapped_globals);
      return true;
    });
}

bool adopt_global(tree variable) {
  bool is_link = mapped_globals.count(variable);
  bool is_updated = updated_globals.count(variable) || updated_types.count(TYPE_MAIN_VARIANT(TREE_TYPE(variable)));
  if ((!is_link && !is_updated) || DECL_EXTERNAL(variable) || DECL_THREAD_LOCAL_P(variable) ||
      !varpool_node::get(variable))
    return false;
  DECL_ATTRIBUTES(variable) = tree_cons(get_identifier(is_link ? "omp declare target link" : "omp declare target"),
                                        NULL_TREE, DECL_ATTRIBUTES(variable));
  add_declared_variable(varpool_node::get(variable));
  adopted_globals.insert(variable);
  return true;
}

bool is_adopted(tree variable) {
  return adopted_globals.count(variable);
}

} // namespace gpuld
