#include "plugin/gcc/places.h"

#include "tree-iterator.h"

namespace gpuld {

tree *clauses_of(tree node) {
  if (TREE_CODE(node) == OACC_ENTER_DATA)
    return &OMP_STANDALONE_CLAUSES(node);
  bool has_body = is_compute_construct(node) || TREE_CODE(node) == OACC_DATA || TREE_CODE(node) == OACC_LOOP ||
                  TREE_CODE(node) == OMP_TARGET;
  return has_body ? &OMP_CLAUSES(node) : nullptr;
}

tree *data_clauses_of(tree node) {
  switch (TREE_CODE(node)) {
  case OACC_ENTER_DATA:
  case OACC_EXIT_DATA:
  case OACC_UPDATE:
  case OACC_DECLARE:
  case OMP_TARGET_ENTER_DATA:
  case OMP_TARGET_EXIT_DATA:
  case OMP_TARGET_UPDATE:
    return &OMP_STANDALONE_CLAUSES(node);
  case OMP_TARGET_DATA:
    return &OMP_CLAUSES(node);
  default:
    return TREE_CODE(node) == OACC_LOOP ? nullptr : clauses_of(node);
  }
}

bool is_openmp_directive(tree node) {
  tree_code code = TREE_CODE(node);
  return code == OMP_TARGET || code == OMP_TARGET_DATA || code == OMP_TARGET_ENTER_DATA ||
         code == OMP_TARGET_EXIT_DATA || code == OMP_TARGET_UPDATE;
}

bool has_clause(tree node, omp_clause_code code) {
  return omp_find_clause(*clauses_of(node), code) != NULL_TREE;
}

tree push_clause(tree node, omp_clause_code code, tree operand) {
  tree clause = build_omp_clause(EXPR_LOCATION(node), code);
  if (operand)
    OMP_CLAUSE_OPERAND(clause, 0) = operand;
  OMP_CLAUSE_CHAIN(clause) = *clauses_of(node);
  return *clauses_of(node) = clause;
}

void add_follower(tree clause, gomp_map_kind kind, tree pointer, tree bias) {
  tree follower = build_omp_clause(OMP_CLAUSE_LOCATION(clause), OMP_CLAUSE_MAP);
  OMP_CLAUSE_SET_MAP_KIND(follower, kind);
  OMP_CLAUSE_DECL(follower) = pointer;
  OMP_CLAUSE_SIZE(follower) = bias;
  OMP_CLAUSE_CHAIN(follower) = OMP_CLAUSE_CHAIN(clause);
  OMP_CLAUSE_CHAIN(clause) = follower;
}

void remove_clause(tree node, tree clause) {
  tree *link = clauses_of(node);
  while (*link != clause)
    link = &OMP_CLAUSE_CHAIN(*link);
  *link = OMP_CLAUSE_CHAIN(clause);
}

bool belongs_to_region(tree code, tree variable) {
  bool belongs = false;
  each_source_node(&code, [&](tree *node) {
    belongs |= (TREE_CODE(*node) == BIND_EXPR && chain_member(variable, BIND_EXPR_VARS(*node))) ||
               (TREE_CODE(*node) == OMP_CLAUSE && find_private(*node, variable));
    return !belongs;
  });
  return belongs;
}

tree descriptor_type_of(tree variable) {
  tree type = POINTER_TYPE_P(TREE_TYPE(variable)) ? TREE_TYPE(TREE_TYPE(variable)) : TREE_TYPE(variable);
  return TREE_CODE(type) == RECORD_TYPE && lang_hooks.decls.omp_array_data(variable, true) ? type : NULL_TREE;
}

// The header that defines the hook's structure needs one that plugins are not given.
tree descriptor_element_type(tree type) {
  struct {
    int rank, ordering;
    tree element_type, rest[256];
  } info = {};
  bool is_known = lang_hooks.types.get_array_descr_info(type, reinterpret_cast<array_descr_info *>(&info));
  return is_known ? info.element_type : void_type_node;
}

tree only_loop(tree body) {
  while (body && (TREE_CODE(body) == BIND_EXPR || TREE_CODE(body) == STATEMENT_LIST))
    body = TREE_CODE(body) == BIND_EXPR ? BIND_EXPR_BODY(body) : expr_single(body);
  return body && TREE_CODE(body) == OACC_LOOP ? body : NULL_TREE;
}

tree variable_of(tree expression) {
  switch (TREE_CODE(expression)) {
  case VAR_DECL:
  case PARM_DECL:
  case RESULT_DECL:
    return expression;
  case COMPONENT_REF: {
    // A descriptor's other fields are its bounds.
    tree object = TREE_OPERAND(expression, 0);
    bool is_bound = is_descriptor(object) && TREE_OPERAND(expression, 1) != TYPE_FIELDS(TREE_TYPE(object));
    return is_bound ? NULL_TREE : variable_of(object);
  }
  case ADDR_EXPR:
  case ARRAY_REF:
  case INDIRECT_REF:
  case MEM_REF:
  case REALPART_EXPR:
  case IMAGPART_EXPR:
  case POINTER_PLUS_EXPR:
  case VIEW_CONVERT_EXPR:
    return variable_of(TREE_OPERAND(expression, 0));
  case CONVERT_EXPR:
  case NON_LVALUE_EXPR:
  case NOP_EXPR:
  case SAVE_EXPR:
    return POINTER_TYPE_P(TREE_TYPE(expression)) ? variable_of(TREE_OPERAND(expression, 0)) : NULL_TREE;
  default:
    return NULL_TREE;
  }
}

tree array_type_of(tree variable) {
  tree type = TREE_TYPE(variable);
  if (TREE_CODE(type) == REFERENCE_TYPE || (POINTER_TYPE_P(type) && lang_GNU_Fortran()))
    type = TREE_TYPE(type);
  return TREE_CODE(type) == ARRAY_TYPE ? type : NULL_TREE;
}

tree data_address(tree variable) {
  if (POINTER_TYPE_P(TREE_TYPE(variable)))
    return fold_convert(ptr_type_node, variable);
  TREE_ADDRESSABLE(variable) = 1;
  return fold_convert(ptr_type_node, build_fold_addr_expr(variable));
}

tree object_at(tree address, tree type) {
  return build1(INDIRECT_REF, type, fold_convert(build_pointer_type(type), address));
}

void replace_variable(tree *code, tree variable, tree replacement) {
  each_source_node(code, [&](tree *node) {
    if (*node == variable) {
      *node = unshare_expr(replacement);
      return false;
    }
    if (TREE_CODE(*node) == DECL_EXPR && DECL_EXPR_DECL(*node) == variable) {
      tree initial = DECL_INITIAL(variable);
      DECL_INITIAL(variable) = NULL_TREE;
      *node = initial ? build2(MODIFY_EXPR, void_type_node, unshare_expr(replacement), initial)
                      : build_empty_stmt(EXPR_LOCATION(*node));
      return false;
    }
    if (TREE_CODE(*node) == ADDR_EXPR && variable_of(*node) == variable) {
      replace_variable(&TREE_OPERAND(*node, 0), variable, replacement);
      recompute_tree_invariant_for_addr_expr(*node);
      return false;
    }
    return !clauses_of(*node) || !find_private(*clauses_of(*node), variable);
  });
}

void unshare_references(tree *code) {
  each_source_node(code, [](tree *node) {
    if (REFERENCE_CLASS_P(*node) || UNARY_CLASS_P(*node) || BINARY_CLASS_P(*node) || TREE_CODE(*node) == ADDR_EXPR)
      *node = copy_node(*node);
    return true;
  });
}

void redirect_data(tree *code, tree variable, tree address) {
  tree type = TREE_TYPE(variable);
  unshare_references(code);
  replace_variable(code, variable, POINTER_TYPE_P(type) ? fold_convert(type, address) : object_at(address, type));
}

tree Scope::declare(tree type, const char *name) {
  tree variable = create_tmp_var_raw(type, name);
  DECL_CONTEXT(variable) = function;
  DECL_SOURCE_LOCATION(variable) = location;
  DECL_CHAIN(variable) = variables;
  return variables = variable;
}

tree Scope::define(const char *name, tree value) {
  tree variable = declare(TREE_TYPE(value), name);
  assign(variable, value);
  return variable;
}

void Scope::add(tree statement) {
  append_to_statement_list_force(statement, &statements);
}

void Scope::assign(tree target, tree value) {
  add(build2_loc(location, MODIFY_EXPR, void_type_node, target, value));
}

void Scope::hide_item(tree clause) {
  tree &item = OMP_CLAUSE_DECL(clause);
  item = object_at(define("place", fold_convert(ptr_type_node, take_address_of(unshare_expr(item)))), TREE_TYPE(item));
}

void Scope::enclose(tree *statement) {
  add(*statement);
  *statement = finish();
}

// GCC moves the BLOCK of a construct's body to the function that it outlines, so the scope needs its own.
tree Scope::finish() {
  tree scope = build3_loc(location, BIND_EXPR, void_type_node, variables, statements, make_node(BLOCK));
  TREE_SIDE_EFFECTS(scope) = 1;
  return scope;
}

void add_cleanup(tree function, tree cleanup) {
  tree *body = &DECL_SAVED_TREE(function);
  if (TREE_CODE(*body) == BIND_EXPR)
    body = &BIND_EXPR_BODY(*body);
  *body = build2(TRY_FINALLY_EXPR, void_type_node, *body, cleanup);
  TREE_SIDE_EFFECTS(*body) = 1;
}

} // namespace gpuld
