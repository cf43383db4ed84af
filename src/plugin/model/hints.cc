#include "plugin/model/hints.h"

#include "format/hints.h"
#include "plugin/gcc/places.h"
#include "plugin/model/origins.h"

namespace gpuld {

std::map<tree, Section> private_sections;

// GCC gives this flag no meaning on a clause, and it survives copying.
bool is_zeroed(tree clause) {
  return TREE_USED(clause);
}

namespace {

// The hints that have not met their directive yet.
struct Pending {
  std::vector<tree> zero, sections;
  bool declares;
  unsigned open_constructs;
};

} // namespace

static bool calls(tree node, const char *name) {
  tree callee = TREE_CODE(node) == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
  return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), name);
}

// `s.a[].v`, `s.a.v` and `this->s.a.v` are one name.
static std::string plain_name(std::string name) {
  for (const char *part : {"this->", "[]"})
    for (size_t at; (at = name.find(part)) != std::string::npos;)
      name.erase(at, strlen(part));
  return name;
}

static void mark_zeroed(tree hint, tree clauses) {
  std::string name;
  each_node(&CALL_EXPR_ARG(hint, 0), [&](tree *node) {
    if (TREE_CODE(*node) == STRING_CST)
      name.assign(TREE_STRING_POINTER(*node), strnlen(TREE_STRING_POINTER(*node), TREE_STRING_LENGTH(*node)));
    return true;
  });
  bool found = false;
  note_explicit_clauses(clauses);
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP || plain_name(origin_of(clause).name) != plain_name(name))
      continue;
    found = true;
    if (is_map(clause, GOMP_MAP_ALLOC) || is_map(clause, GOMP_MAP_FROM))
      TREE_USED(clause) = 1;
  }
  if (!found)
    error_at(EXPR_LOCATION(hint), "%<zero:%> is not supported for %qs", name.c_str());
}

// True once the hint is dealt with. A combined construct has its `private` clauses on the loop inside.
static bool mark_section(tree hint, tree clauses) {
  tree variable = root_of(CALL_EXPR_ARG(hint, 0)), clause = variable ? find_private(clauses, variable) : NULL_TREE;
  if (!clause)
    return false;
  tree type = TREE_TYPE(variable), length = CALL_EXPR_ARG(hint, 2);
  bool is_reference = TREE_CODE(type) == REFERENCE_TYPE;
  type = is_reference ? TREE_TYPE(type) : type;
  bool has_rows = integer_onep(CALL_EXPR_ARG(hint, 3)) || TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE;
  if (!has_rows)
    error_at(EXPR_LOCATION(hint), "a private section of %qD must be contiguous", variable);
  else if (TREE_CODE(type) == ARRAY_TYPE)
    return true;
  else if (is_reference || DECL_HAS_VALUE_EXPR_P(variable) || int_size_in_bytes(TREE_TYPE(type)) <= 0)
    error_at(EXPR_LOCATION(hint), "a private section of %qD is not supported; use a plain pointer variable", variable);
  else if (integer_minus_onep(length))
    error_at(EXPR_LOCATION(hint), "the private section of the pointer %qD needs a length", variable);
  else
    private_sections[keep(clause)] = {keep(CALL_EXPR_ARG(hint, 1)), keep(length)};
  return true;
}

static void apply(Pending &pending, tree construct) {
  tree clauses = *clauses_of(construct);
  for (tree hint : pending.zero)
    mark_zeroed(hint, clauses);
  pending.zero.clear();
  auto &sections = pending.sections;
  sections.erase(
      std::remove_if(sections.begin(), sections.end(), [&](tree hint) { return mark_section(hint, clauses); }),
      sections.end());
  if (pending.declares) {
    OMP_BODY(construct) = runtime_call(UNKNOWN_LOCATION, "gpuld_acc_data_keep", void_type_node, {});
    pending.open_constructs++;
  }
  pending.declares = false;
}

void apply_hints(tree function) {
  Pending pending = {{}, {}, false, 0};
  each_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (clauses_of(*node))
      apply(pending, *node);
    if (calls(*node, HINT_ZERO))
      pending.zero.push_back(*node);
    else if (calls(*node, HINT_SECTION))
      pending.sections.push_back(*node);
    else if (calls(*node, HINT_DECLARE))
      pending.declares = true;
    else
      return true;
    *node = build_empty_stmt(EXPR_LOCATION(*node));
    return false;
  });
  for (tree hint : pending.sections)
    error_at(EXPR_LOCATION(hint), "this private section is not supported; use a plain pointer or array variable");
  // The constructs come before the procedure's first statement, so every way out has passed them.
  for (; pending.open_constructs; pending.open_constructs--)
    add_cleanup(function, runtime_call(UNKNOWN_LOCATION, "gpuld_acc_data_end", void_type_node, {}));
}

} // namespace gpuld
