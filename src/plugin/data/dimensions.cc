#include "plugin/data/dimensions.h"

#include "format/hints.h"
#include "plugin/data/gaps.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/hints.h"

namespace gpuld {

static tree size_in_bytes_of(tree type) {
  return fold_convert(count_type(), unshare_expr(TYPE_SIZE_UNIT(type)));
}

// The words of a struct section_subscripts, or none after an error.
static std::vector<tree> read_subscripts(tree clause, tree hint, bool *is_one_run) {
  auto argument = [&](int index) { return fold(fold_convert(count_type(), CALL_EXPR_ARG(hint, index))); };
  tree type = TREE_TYPE(OMP_CLAUSE_DECL(clause));
  int count = (call_expr_nargs(hint) + 1) / 2;
  std::vector<tree> words = {count_constant(count), count_constant(0), argument(0), size_in_bytes_of(type),
                             count_constant(0)};
  for (int level = 1; level < count; level++, type = TREE_TYPE(type)) {
    bool is_pointer = POINTER_TYPE_P(type);
    tree first = argument(2 * level - 1), length = argument(2 * level);
    bool is_open = tree_fits_shwi_p(length) && tree_to_shwi(length) == HINT_OPEN_LENGTH;
    if ((!is_pointer && TREE_CODE(type) != ARRAY_TYPE) || !TYPE_SIZE_UNIT(TREE_TYPE(type)) || count > MOST_SUBSCRIPTS) {
      error_at(OMP_CLAUSE_LOCATION(clause), "this section has too many subscripts");
      return {};
    }
    if (is_pointer && is_open) {
      error_at(OMP_CLAUSE_LOCATION(clause), "a section of a pointer needs a length");
      return {};
    }
    tree whole = is_pointer
                     ? NULL_TREE
                     : count_arithmetic(PLUS_EXPR, unshare_expr(TYPE_MAX_VALUE(TYPE_DOMAIN(type))), count_constant(1));
    if (is_open)
      length = count_arithmetic(MINUS_EXPR, whole, unshare_expr(first));
    *is_one_run &= whole && integer_zerop(first) && operand_equal_p(length, whole);
    words.insert(words.end(), {first, length, size_in_bytes_of(TREE_TYPE(type)), count_constant(is_pointer)});
  }
  return words;
}

static void describe_clause(tree clause, Scope &scope, bool *has_description) {
  tree hint = NULL_TREE;
  each_source_node(&OMP_CLAUSE_SIZE(clause), [&](tree *node) {
    hint = is_hint(*node, HINT_SUBSCRIPTS) ? *node : hint;
    return !hint;
  });
  bool is_one_run = true;
  std::vector<tree> words = hint ? read_subscripts(clause, hint, &is_one_run) : std::vector<tree>();
  if (words.empty())
    return;
  if (is_one_run) {
    OMP_CLAUSE_SIZE(clause) = fold_convert(sizetype, count_arithmetic(MULT_EXPR, words[2], words[3]));
    return;
  }
  tree description = scope.declare(build_array_type_nelts(count_type(), words.size()), "section");
  tree size = tagged_size(SECTION_SUBSCRIPTS, take_address_of(description));
  for (size_t index = words.size(); index-- > 0;) {
    tree word = build4(ARRAY_REF, count_type(), description, size_int(index), NULL_TREE, NULL_TREE);
    size = build2(COMPOUND_EXPR, sizetype, build2(MODIFY_EXPR, void_type_node, word, words[index]), size);
  }
  OMP_CLAUSE_SIZE(clause) = size;
  *has_description = true;
}

void describe_subscripts(tree function) {
  if (lang_GNU_Fortran())
    return;
  std::set<tree> described;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree *clauses = data_clauses_of(*node);
    if (!clauses || !described.insert(*node).second)
      return true;
    Scope scope(function, EXPR_LOCATION(*node));
    bool has_description = false;
    for (tree clause = *clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_TO ||
          OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FROM)
        describe_clause(clause, scope, &has_description);
    if (has_description)
      scope.enclose(node);
    return true;
  });
}

} // namespace gpuld
