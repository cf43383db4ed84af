#include "plugin/model/hints.h"

#include "format/hints.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/origins.h"

namespace gpuld {

constexpr unsigned MOST_FORCED_LOOPS = 64;

std::map<tree, Section> private_sections;
std::map<tree, DirectiveHints> directive_hints;
std::set<tree> concurrent_constructs;

// No release of GCC gives this flag a meaning on a clause, and it survives copying.
bool is_zeroed(tree clause) {
  return TREE_THIS_VOLATILE(clause);
}

void spell_section(tree clause) {
  auto section = private_sections.find(clause);
  if (section == private_sections.end())
    return;
  tree item = make_tree_vec(3);
  TREE_VEC_ELT(item, 0) = std::exchange(OMP_CLAUSE_DECL(clause), item);
  TREE_VEC_ELT(item, 1) = section->second.first;
  TREE_VEC_ELT(item, 2) = section->second.length;
  private_sections.erase(section);
}

bool names_part(tree reduction) {
  return TREE_USED(reduction);
}

namespace {

// The hints that have not met their directive yet.
struct Pending {
  std::vector<tree> zero, sections, parts;
  DirectiveHints loop, construct;
  bool declares = false;
  unsigned open_constructs = 0;
};

} // namespace

bool is_hint(tree node, const char *name) {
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

std::string hint_text(tree hint) {
  std::string name;
  each_source_node(&CALL_EXPR_ARG(hint, 0), [&](tree *node) {
    if (TREE_CODE(*node) == STRING_CST)
      name.assign(TREE_STRING_POINTER(*node), strnlen(TREE_STRING_POINTER(*node), TREE_STRING_LENGTH(*node)));
    return true;
  });
  return name;
}

// Fortran passes `%val`s, after conversions that may not be folded.
static unsigned constant_of(tree hint, const char *what, unsigned most) {
  tree value = fold(without_conversions(tree_strip_any_location_wrapper(CALL_EXPR_ARG(hint, 0))));
  if (tree_fits_uhwi_p(value) && tree_to_uhwi(value) >= 1 && tree_to_uhwi(value) <= most)
    return tree_to_uhwi(value);
  error_at(EXPR_LOCATION(hint), "%qs needs a constant from 1 to %u", what, most);
  return 1;
}

static void mark_part(tree hint, tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && name_of(OMP_CLAUSE_DECL(clause)) == hint_text(hint))
      TREE_USED(clause) = 1;
}

static void mark_zeroed(tree hint, tree clauses) {
  std::string name = hint_text(hint);
  bool found = false;
  note_explicit_clauses(clauses);
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP || plain_name(origin_of(clause).name) != plain_name(name))
      continue;
    found = true;
    if (is_map(clause, GOMP_MAP_ALLOC) || is_map(clause, GOMP_MAP_FROM))
      TREE_THIS_VOLATILE(clause) = 1;
  }
  if (!found)
    error_at(EXPR_LOCATION(hint), "%<zero:%> is not supported for %qs", name.c_str());
}

// True once the hint is dealt with. A combined construct has its `private` clauses on the loop inside.
static bool mark_section(tree hint, tree clauses) {
  tree variable = variable_of(CALL_EXPR_ARG(hint, 0)), clause = variable ? find_private(clauses, variable) : NULL_TREE;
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
  for (tree hint : pending.parts)
    mark_part(hint, clauses);
  bool is_loop = TREE_CODE(construct) == OACC_LOOP;
  directive_hints[construct] = std::exchange(is_loop ? pending.loop : pending.construct, {});
  if (is_loop)
    pending.parts.clear();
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
  Pending pending;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (clauses_of(*node))
      apply(pending, *node);
    if (is_hint(*node, HINT_ZERO))
      pending.zero.push_back(*node);
    else if (is_hint(*node, HINT_SECTION))
      pending.sections.push_back(*node);
    else if (is_hint(*node, HINT_PART))
      pending.parts.push_back(*node);
    else if (is_hint(*node, HINT_FORCE))
      pending.loop.forced_depth = constant_of(*node, "collapse", MOST_FORCED_LOOPS);
    else if (is_hint(*node, HINT_GANG_DIMENSION))
      pending.loop.gang_dimension = constant_of(*node, "dim", 3);
    else if (is_hint(*node, HINT_GANGS))
      std::copy_n(&CALL_EXPR_ARG(*node, 0), 2, pending.construct.gangs);
    else if (is_hint(*node, HINT_DECLARE))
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
