#include "plugin/concurrent/locality.h"

#include "format/hints.h"
#include "plugin/gcc/places.h"

namespace gpuld {

// The associate name that the node declares, if that is a hint.
static tree hint_in(tree node) {
  for (tree name = TREE_CODE(node) == BIND_EXPR ? BIND_EXPR_VARS(node) : NULL_TREE; name; name = DECL_CHAIN(name))
    if (DECL_NAME(name) && (startswith(IDENTIFIER_POINTER(DECL_NAME(name)), HINT_LOCAL) ||
                            startswith(IDENTIFIER_POINTER(DECL_NAME(name)), HINT_REDUCE)))
      return name;
  return NULL_TREE;
}

// `name = &variable`, `name = descriptor` or `name.data = &variable[0]`.
static tree selector_of(tree name, tree block) {
  tree selector = NULL_TREE;
  any_node(block, [&](tree node) {
    if (TREE_CODE(node) == MODIFY_EXPR && variable_of(TREE_OPERAND(node, 0)) == name)
      selector = variable_of(TREE_OPERAND(node, 1));
    return selector && !declares(block, selector);
  });
  return selector;
}

static tree_code reduction_named(const std::string &word) {
  static const std::map<std::string, tree_code> codes = {
      {"plus", PLUS_EXPR},     {"times", MULT_EXPR},  {"max", MAX_EXPR},      {"min", MIN_EXPR},
      {"iand", BIT_AND_EXPR},  {"ior", BIT_IOR_EXPR}, {"ieor", BIT_XOR_EXPR}, {"and", TRUTH_ANDIF_EXPR},
      {"or", TRUTH_ORIF_EXPR}, {"eqv", EQ_EXPR},      {"neqv", NE_EXPR}};
  return codes.at(word);
}

// gfortran computes the size of an array where its procedure starts.
static tree array_of_size(tree size) {
  tree last = fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, unshare_expr(size)), size_one_node);
  return build_aligned_type(build_array_type(char_type_node, build_index_type(save_expr(last))), BIGGEST_ALIGNMENT);
}

static void make_local(tree *body, tree variable, bool is_initialised, tree *clauses) {
  tree type = TREE_TYPE(variable);
  bool is_indirect = POINTER_TYPE_P(type) && omp_privatize_by_reference(variable);
  tree object = is_indirect ? TREE_TYPE(type) : type;
  bool is_allocatable = lang_hooks.decls.omp_allocatable_p(variable);
  bool has_gaps = is_indirect && TREE_CODE(object) == ARRAY_TYPE &&
                  lang_hooks.decls.omp_report_decl(variable) != variable &&
                  descriptor_type_of(lang_hooks.decls.omp_report_decl(variable));
  if (clauses && !is_initialised && (is_allocatable || int_size_in_bytes(object) < 0)) {
    add_clause(clauses, OMP_CLAUSE_PRIVATE, variable, input_location);
    return;
  }
  if (is_allocatable || !TYPE_SIZE_UNIT(object) || (has_gaps && is_initialised)) {
    sorry_at(input_location, "%qs cannot be local to this loop; use an array that is declared with its bounds",
             name_of(variable).c_str());
    return;
  }
  tree size = TYPE_SIZE_UNIT(object), scope = new_scope({});
  tree own = declare(scope, new_variable(object, variable));
  Statements start;
  if (!TREE_CONSTANT(size)) {
    TREE_TYPE(own) = array_of_size(size);
    relayout_decl(own);
    start.push_back(build1(DECL_EXPR, void_type_node, own));
  }
  if (is_initialised && TREE_CONSTANT(size))
    start.push_back(assign(own, is_indirect ? object_at(variable, object) : variable));
  else if (is_initialised)
    start.push_back(build_call_expr(builtin_decl_explicit(BUILT_IN_MEMCPY), 3, data_address(own),
                                    data_address(variable), fold_convert(size_type_node, unshare_expr(size))));
  if (is_by_reference(variable) || (!is_indirect && scalar_of(variable)))
    replace_scalar(body, variable, own);
  else if (is_indirect)
    redirect_data(body, variable, build_fold_addr_expr(own)), TREE_ADDRESSABLE(own) = 1;
  else
    replace_variable(body, variable, own), TREE_ADDRESSABLE(own) = TREE_ADDRESSABLE(variable);
  TREE_ADDRESSABLE(own) |= any_node(
      *body, [&](tree node) { return TREE_CODE(node) == ADDR_EXPR && get_base_address(TREE_OPERAND(node, 0)) == own; });
  BIND_EXPR_BODY(scope) = sequence({sequence(start), *body});
  *body = sequence({scope});
}

void apply_locality(tree *body, tree *clauses) {
  std::vector<std::pair<std::string, tree>> hints;
  tree place = build_empty_stmt(input_location);
  each_node(body, [&](tree *node) {
    tree name = hint_in(*node);
    if (!name)
      return TREE_CODE(*node) != LOOP_EXPR && TREE_CODE(*node) != OACC_LOOP;
    input_location = DECL_SOURCE_LOCATION(name);
    if (tree variable = selector_of(name, *node))
      hints.emplace_back(IDENTIFIER_POINTER(DECL_NAME(name)), variable);
    else
      error_at(input_location, "a locality specifier needs the name of a variable");
    *node = place;
    return false;
  });
  if (hints.empty())
    return;
  // The statements that count the iterations stay where they are, and may use the variable outside the loop.
  Statements list = statements_of(*body);
  auto first = std::find_if(list.begin(), list.end(), [&](tree statement) { return mentions(statement, place); });
  auto end =
      std::find_if(list.rbegin(), list.rend(), [](tree statement) { return !assigned_scalar(statement); }).base();
  tree rest = sequence({first, end});
  unshare_references(&rest);
  for (const auto &hint : hints) {
    if (!startswith(hint.first.c_str(), HINT_REDUCE))
      make_local(&rest, hint.second, hint.first == HINT_LOCAL_INIT, clauses);
    else if (clauses)
      OMP_CLAUSE_REDUCTION_CODE(add_clause(clauses, OMP_CLAUSE_REDUCTION, hint.second, input_location)) =
          reduction_named(hint.first.substr(strlen(HINT_REDUCE)));
  }
  *body = sequence({sequence({list.begin(), first}), rest, sequence({end, list.end()})});
}

} // namespace gpuld
