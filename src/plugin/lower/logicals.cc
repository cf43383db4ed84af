// -Munixlogical: a `logical` is true if it is not zero. GCC takes it to be 0 or 1, so that both 2 and `.not. 2` would
// be true. Any other value comes from memory, from a call or in a `value` dummy, and is made 1 as it arrives.
// libgfortran looks at only one byte of an element, or compares it with 1, so its intrinsics get a copy of the array.
#include "plugin/lower/logicals.h"

#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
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

static tree new_volatile(gbind *scope, tree type) {
  tree place = new_local(scope, build_qualified_type(type, TYPE_QUAL_VOLATILE));
  TREE_THIS_VOLATILE(place) = TREE_SIDE_EFFECTS(place) = 1;
  return place;
}

// By way of volatile memory, where GCC forgets what it thinks it knows of the register `value`.
static void test_register(gbind *scope, tree result, tree value) {
  tree place = new_volatile(scope, TREE_TYPE(value));
  gimple_bind_add_stmt(scope, gimple_build_assign(place, value));
  test_for_zero(scope, result, place);
}

// The first argument of each is its result.
static bool tests_arrays(const gimple *call) {
  tree function = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
  const char *name = function && DECL_NAME(function) ? IDENTIFIER_POINTER(DECL_NAME(function)) : "";
  for (const char *stem : {"all_", "any_", "count_", "parity_", "matmul_l", "pack", "unpack", "findloc", "sfindloc",
                           "mfindloc", "msum", "mproduct", "mmax", "mmin", "miall", "miany", "miparity"})
    if (startswith(name, (std::string("_gfortran_") + stem).c_str()))
      return true;
  return false;
}

// Makes the descriptor stand for new data, in which each element is 0 or 1.
static tree copy_truths(tree array) {
  tree scope = new_scope({}), size = TYPE_SIZE_UNIT(descriptor_element_type(TREE_TYPE(array)));
  tree type = build_nonstandard_integer_type(tree_to_uhwi(size) * BITS_PER_UNIT, true);
  tree pointer_type = build_pointer_type_for_mode(type, ptr_mode, true), count = count_constant(1);
  Statements code;
  tree from = hold(scope, code, fold_convert(pointer_type, field_of(array, "data")));
  tree to = declare(scope, new_variable(pointer_type));
  auto advance = [&](tree pointer, tree step) {
    return assign(pointer, fold_build_pointer_plus(pointer, count_arithmetic(MULT_EXPR, step, size)));
  };
  tree is_true = build2(NE_EXPR, boolean_type_node, build_simple_mem_ref(from), build_zero_cst(type));
  Statements nest = {assign(build_simple_mem_ref(to), fold_convert(type, is_true)), advance(to, count)};
  for (unsigned index = 0; index < descriptor_rank(TREE_TYPE(array)); index++) {
    auto part = [&](const char *name) {
      tree all = field_of(array, "dim");
      return field_of(build4(ARRAY_REF, TREE_TYPE(TREE_TYPE(all)), all, size_int(index), NULL_TREE, NULL_TREE), name);
    };
    tree last = count_arithmetic(MINUS_EXPR, part("ubound"), part("lbound"));
    tree extent =
        hold(scope, code, count_arithmetic(MAX_EXPR, count_arithmetic(PLUS_EXPR, last, size_one_node), size_zero_node));
    tree stride = hold(scope, code, part("stride")), left = declare(scope, new_variable(count_type()));
    code.push_back(assign(part("stride"), count));
    count = hold(scope, code, count_arithmetic(MULT_EXPR, count, extent));
    tree is_done = build2(EQ_EXPR, boolean_type_node, left, count_constant(0));
    nest = {assign(left, extent),
            forever({build1(EXIT_EXPR, void_type_node, is_done), sequence(nest), advance(from, stride),
                     assign(left, count_arithmetic(MINUS_EXPR, left, size_one_node))}),
            advance(from, count_arithmetic(MULT_EXPR, stride, fold_build1(NEGATE_EXPR, count_type(), extent)))};
  }
  tree bytes = count_arithmetic(MULT_EXPR, count_arithmetic(PLUS_EXPR, count, size_one_node), size);
  code.push_back(
      assign(to, build_call_expr(builtin_decl_explicit(BUILT_IN_MALLOC), 1, fold_convert(size_type_node, bytes))));
  code.insert(code.end(), {assign(field_of(array, "data"), to), sequence(nest)});
  BIND_EXPR_BODY(scope) = sequence(code);
  return scope;
}

static tree is_not_null(tree pointer) {
  return fold_build2(NE_EXPR, boolean_type_node, pointer, build_zero_cst(TREE_TYPE(pointer)));
}

// An optional mask may have no descriptor, or no data. gfortran reads through it regardless, so GCC would drop a plain
// test for null.
static tree pass_copies(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *) {
  gimple *call = gsi_stmt(*at);
  if (!(*handled = tests_arrays(call)))
    return NULL_TREE;
  gbind *scope = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  Statements before, after;
  for (unsigned index = 1; index < gimple_call_num_args(call); index++) {
    tree address = gimple_call_arg(call, index), type = TREE_TYPE(address);
    tree array = POINTER_TYPE_P(type) ? build_fold_indirect_ref(address) : NULL_TREE;
    if (!array || !is_descriptor(array) || TREE_CODE(descriptor_element_type(TREE_TYPE(array))) != BOOLEAN_TYPE)
      continue;
    tree copy = new_local(scope, TYPE_MAIN_VARIANT(TREE_TYPE(array))), passed = new_local(scope, ptr_type_node);
    tree hidden = new_volatile(scope, ptr_type_node);
    auto given = [&] { return object_at(passed, TREE_TYPE(array)); };
    tree copying = when(is_not_null(field_of(given(), "data")),
                        {assign(copy, given()), copy_truths(copy), assign(passed, take_address_of(copy))});
    before.insert(before.end(),
                  {assign(hidden, address), assign(passed, hidden), assign(field_of(copy, "data"), null_pointer_node),
                   when(is_not_null(passed), {copying})});
    after.push_back(build_call_expr(builtin_decl_explicit(BUILT_IN_FREE), 1, field_of(copy, "data")));
    gimple_call_set_arg(call, index, passed);
  }
  gimple_stmt_iterator old = *at;
  gsi_insert_before(at, scope, GSI_NEW_STMT);
  gsi_remove(&old, false);
  push_gimplify_context();
  gimplify_and_add(sequence(before), gimple_bind_body_ptr(scope));
  gimple_bind_add_stmt(scope, call);
  gimplify_and_add(sequence(after), gimple_bind_body_ptr(scope));
  pop_gimplify_context(scope);
  return NULL_TREE;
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
  walk = {};
  walk_gimple_seq_mod(body, pass_copies, nullptr, &walk);
  gbind *entry = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  for (tree dummy = DECL_ARGUMENTS(current_function_decl); dummy; dummy = DECL_CHAIN(dummy))
    if (may_pass_any_bits(dummy) && is_gimple_reg(dummy))
      test_register(entry, dummy, dummy);
  gimple_stmt_iterator start = gsi_start(*body);
  gsi_insert_before(&start, entry, GSI_SAME_STMT);
}

} // namespace gpuld
