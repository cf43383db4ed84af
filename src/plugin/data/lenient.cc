#include "plugin/data/lenient.h"

#include "plugin/gcc/places.h"
#include "plugin/model/construct.h"
#include "plugin/model/origins.h"

namespace gpuld {

static std::set<std::string> constant_names;

bool is_about_constant(const char *format, va_list *arguments) {
  for (const char *ending :
       {"", "; parameters cannot be and need not be copied", "; parameters cannot be and need not be mapped"}) {
    if (strcmp(format, _((std::string("Object %qs is not a variable at %L") + ending).c_str())) != 0)
      continue;
    va_list rest;
    va_copy(rest, *arguments);
    constant_names.insert(va_arg(rest, const char *));
    va_end(rest);
    return true;
  }
  return false;
}

// The value of a scalar takes its place in all code, which tells it from a variable of the same name.
static bool is_named_constant(tree item) {
  if (!VAR_P(item) || !is_global_var(item) || !DECL_NAME(item) ||
      !constant_names.count(IDENTIFIER_POINTER(DECL_NAME(item))))
    return false;
  bool is_used = false;
  each_source_node(&DECL_SAVED_TREE(current_function_decl), [&](tree *node) {
    is_used |= *node == item;
    return TREE_CODE(*node) != OMP_CLAUSE && TREE_CODE(*node) != DECL_EXPR;
  });
  return TREE_READONLY(item) || (!is_used && is_number(TREE_TYPE(item)));
}

// Returns whether the clause stays.
static bool mend_clause(tree clause) {
  omp_clause_code code = OMP_CLAUSE_CODE(clause);
  if (!names_data(clause) && code != OMP_CLAUSE_PRIVATE && code != OMP_CLAUSE_SHARED)
    return true;
  tree item = OMP_CLAUSE_DECL(clause);
  if (TREE_CODE(item) == FUNCTION_DECL)
    error_at(OMP_CLAUSE_LOCATION(clause), "%qD is not a variable", item);
  if (!is_named_constant(item))
    return true;
  if (is_map(clause, GOMP_MAP_TOFROM) || is_map(clause, GOMP_MAP_ALLOC))
    OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
  return AGGREGATE_TYPE_P(TREE_TYPE(item)) &&
         (is_map(clause, GOMP_MAP_TO) || is_map(clause, GOMP_MAP_RELEASE) || is_map(clause, GOMP_MAP_DELETE));
}

void spare_constants(tree function) {
  if (constant_names.empty())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    for (int index = 0; STATEMENT_CLASS_P(*node) && index < TREE_OPERAND_LENGTH(*node); index++) {
      for (tree *link = &TREE_OPERAND(*node, index); *link && TREE_CODE(*link) == OMP_CLAUSE;) {
        if (mend_clause(*link))
          link = &OMP_CLAUSE_CHAIN(*link);
        else
          *link = OMP_CLAUSE_CHAIN(*link);
      }
    }
    return true;
  });
}

void nullify_pointers(tree function) {
  Variables used;
  if (lang_GNU_Fortran())
    each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *construct, const std::vector<tree> &) {
      any_node(*construct, [&](tree node) {
        if (VAR_P(node) && !is_global_var(node) && !DECL_ARTIFICIAL(node) && !DECL_HAS_VALUE_EXPR_P(node) &&
            lang_hooks.decls.omp_is_allocatable_or_ptr(node) && !lang_hooks.decls.omp_allocatable_p(node))
          used.insert(node);
        return false;
      });
    });
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *scope) {
    for (tree local = TREE_CODE(*scope) == BIND_EXPR ? BIND_EXPR_VARS(*scope) : NULL_TREE; local;
         local = DECL_CHAIN(local)) {
      if (!used.count(local))
        continue;
      tree data = is_descriptor(local) ? TYPE_FIELDS(TREE_TYPE(local)) : NULL_TREE;
      tree pointer = data ? build3(COMPONENT_REF, TREE_TYPE(data), local, data, NULL_TREE) : local;
      BIND_EXPR_BODY(*scope) = sequence({assign(pointer, null_pointer_node), BIND_EXPR_BODY(*scope)});
    }
    return !used.empty() && !is_compute_construct(*scope) && TREE_CODE(*scope) != OMP_TARGET;
  });
}

void drop_data_in_routine(tree function) {
  if (!is_routine(function))
    return;
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    while (TREE_CODE(*node) == OACC_DATA)
      *node = OMP_BODY(*node);
    return true;
  });
}

} // namespace gpuld
