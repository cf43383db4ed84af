#include "plugin/cxx/loops.h"

#include "format/hints.h"
#include "plugin/cxx/library.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/hints.h"

namespace gpuld {

static bool take_unequal_hints(tree *code) {
  bool found = false;
  each_source_node(code, [&](tree *node) {
    tree callee = TREE_CODE(*node) == CALL_EXPR ? get_callee_fndecl(*node) : NULL_TREE;
    if (callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), HINT_UNEQUAL)) {
      *node = void_node;
      found = true;
    } else if (TREE_CODE(*node) == COMPOUND_EXPR) {
      bool is_hint = take_unequal_hints(&TREE_OPERAND(*node, 0));
      found |= take_unequal_hints(&TREE_OPERAND(*node, 1)) || is_hint;
      if (is_hint && TREE_OPERAND(*node, 0) == void_node)
        *node = TREE_OPERAND(*node, 1);
      return false;
    }
    return true;
  });
  return found;
}

// libstdc++ spells out the copying of a reverse iterator, which only copies the iterator inside it.
static bool is_its_bytes(tree object) {
  tree inner = is_standard_class(TREE_TYPE(object), "reverse_iterator") ? find_member(object, "current") : NULL_TREE;
  return inner ? is_its_bytes(inner) : !TREE_ADDRESSABLE(TREE_TYPE(object));
}

static tree bytes_of(tree variable) {
  tree type = TREE_TYPE(variable);
  return build2(
      MEM_REF,
      build_aligned_type(build_array_type_nelts(unsigned_char_type_node, int_size_in_bytes(type)), TYPE_ALIGN(type)),
      take_address_of(variable), build_int_cst(build_pointer_type(char_type_node), 0));
}

// GCC counts with a number, and starts the body with `iterator += number - last; last = number`. So that iterations are
// independent, each gets its own iterator and `last`, as they were before the loop.
static void restart_iterator(tree loop, tree iterator, tree last) {
  tree scope = new_scope({OMP_FOR_BODY(loop)});
  Statements start;
  for (tree variable : {iterator, last}) {
    if (!is_its_bytes(variable))
      error_at(EXPR_LOCATION(loop),
               "a parallel loop needs an iterator that is trivially copyable; count with a number");
    tree own = declare(scope, new_variable(TREE_TYPE(variable), variable));
    TREE_ADDRESSABLE(own) = TREE_ADDRESSABLE(variable);
    replace_variable(&BIND_EXPR_BODY(scope), variable, own);
    start.push_back(TREE_ADDRESSABLE(TREE_TYPE(variable))
                        ? assign(bytes_of(own), bytes_of(variable))
                        : assign(own, variable == last ? build_zero_cst(TREE_TYPE(last)) : variable));
    for (tree *link = &OMP_FOR_CLAUSES(loop); *link;)
      if (find_private(*link, variable) == *link || is_clause(*link, OMP_CLAUSE_LASTPRIVATE, variable))
        *link = OMP_CLAUSE_CHAIN(*link);
      else
        link = &OMP_CLAUSE_CHAIN(*link);
  }
  prepend(scope, start);
  OMP_FOR_BODY(loop) = scope;
}

void restore_loop_forms(tree function) {
  if (lang_GNU_Fortran())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    tree loop = *node;
    if (TREE_CODE(loop) != OACC_LOOP)
      return true;
    input_location = EXPR_LOCATION(loop);
    take_unequal_hints(&OMP_FOR_PRE_BODY(loop));
    for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level++) {
      tree test = TREE_VEC_ELT(OMP_FOR_COND(loop), level);
      tree original = OMP_FOR_ORIG_DECLS(loop) ? TREE_VEC_ELT(OMP_FOR_ORIG_DECLS(loop), level) : NULL_TREE;
      if (take_unequal_hints(&test))
        mark_unequal(test);
      if (original && TREE_CODE(original) == TREE_LIST && TREE_PURPOSE(original) && TREE_VALUE(original))
        restart_iterator(loop, TREE_PURPOSE(original), TREE_VALUE(original));
    }
    return true;
  });
}

} // namespace gpuld
