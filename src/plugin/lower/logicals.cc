// -Munixlogical: a `logical` is true if it is not zero. GCC takes it to be 0 or 1, so that both 2 and `.not. 2` would
// be true. Any other value comes from memory, from a call or in a `value` dummy, and is made 1 as it arrives.
#include "plugin/lower/logicals.h"

#include "plugin/gcc/trees.h"
#include "plugin/openmp/openmp.h"

namespace gpuld {

static bool is_logical(tree value) {
  return value && TREE_CODE(TREE_TYPE(value)) == BOOLEAN_TYPE;
}

// C's ABI makes a `logical(c_bool)` 0 or 1 in a register.
static bool may_pass_any_bits(tree value) {
  return is_logical(value) && TYPE_MAIN_VARIANT(TREE_TYPE(value)) != boolean_type_node;
}

static void test_for_zero(gbind *scope, tree result, tree place) {
  tree type = build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(TREE_TYPE(place))), true);
  tree bits = new_local(scope, type), truth = new_local(scope, TYPE_MAIN_VARIANT(TREE_TYPE(result)));
  // GCC would take a plain view to be 0 or 1 too.
  tree array = build1(VIEW_CONVERT_EXPR, build_array_type_nelts(type, 1), place);
  tree view = build4(ARRAY_REF, type, array, size_zero_node, NULL_TREE, NULL_TREE);
  TREE_THIS_VOLATILE(view) = TREE_THIS_VOLATILE(array) = TREE_THIS_VOLATILE(place);
  gimple_bind_add_stmt(scope, gimple_build_assign(bits, view));
  gimple_bind_add_stmt(scope, gimple_build_assign(truth, NE_EXPR, bits, build_zero_cst(type)));
  gimple_bind_add_stmt(scope, gimple_build_assign(result, truth));
}

// By way of volatile memory, where GCC forgets what it thinks it knows of the register `value`.
static void test_register(gbind *scope, tree result, tree value) {
  tree place = new_local(scope, build_qualified_type(TREE_TYPE(value), TYPE_QUAL_VOLATILE));
  TREE_THIS_VOLATILE(place) = TREE_SIDE_EFFECTS(place) = 1;
  gimple_bind_add_stmt(scope, gimple_build_assign(place, value));
  test_for_zero(scope, result, place);
}

static tree test_arrival(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *) {
  gimple *statement = gsi_stmt(*at);
  tree result = gimple_get_lhs(statement);
  bool is_load = is_logical(result) && gimple_assign_load_p(statement) && !is_gimple_reg(gimple_assign_rhs1(statement));
  *handled = is_load || (may_pass_any_bits(result) && is_gimple_call(statement));
  if (!*handled)
    return NULL_TREE;
  gbind *scope = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  gsi_insert_before(at, scope, GSI_SAME_STMT);
  gimple_stmt_iterator old = *at;
  gsi_prev(at);
  gsi_remove(&old, false);
  if (is_load) {
    test_for_zero(scope, result, gimple_assign_rhs1(statement));
  } else {
    gimple_call_set_lhs(statement, new_local(scope, TYPE_MAIN_VARIANT(TREE_TYPE(result))));
    gimple_bind_add_stmt(scope, statement);
    test_register(scope, result, gimple_call_lhs(statement));
  }
  gimple_seq_set_location(gimple_bind_body(scope), gimple_location(statement));
  return NULL_TREE;
}

void test_logicals_for_zero() {
  gimple_seq *body = gimple_bind_body_ptr(gimple_seq_first_stmt_as_a_bind(cfun->gimple_body));
  walk_stmt_info walk = {};
  walk_gimple_seq_mod(body, test_arrival, nullptr, &walk);
  gbind *entry = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  for (tree dummy = DECL_ARGUMENTS(current_function_decl); dummy; dummy = DECL_CHAIN(dummy))
    if (may_pass_any_bits(dummy) && is_gimple_reg(dummy))
      test_register(entry, dummy, dummy);
  gimple_stmt_iterator start = gsi_start(*body);
  gsi_insert_before(&start, entry, GSI_SAME_STMT);
}

} // namespace gpuld
