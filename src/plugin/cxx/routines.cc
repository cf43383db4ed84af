// A directive with a name applies to every function of that name that is visible from it, overloads and instances of
// templates too, wherever in the file they are declared.
#include "plugin/cxx/routines.h"

#include "format/hints.h"
#include "plugin/gcc/places.h"
#include "plugin/model/bindings.h"
#include "plugin/model/construct.h"

// NOLINTNEXTLINE(readability-redundant-declaration): f951 does not have it
extern tree identifier_global_value(tree) __attribute__((weak));

namespace gpuld {

static const char BOUND_NAME[] = "gpuld bound name";

// The typedefs and lambdas that have the attribute, with its arguments.
static std::vector<std::pair<tree, tree>> waiting_directives;
static std::map<std::string, std::string> levels_by_name;

static tree directive_part(tree arguments, int index) {
  return tree_strip_any_location_wrapper(TREE_VALUE(chain_index(index, arguments)));
}

// C passes the address of a string.
static tree string_in(tree argument) {
  return TREE_CODE(argument) == STRING_CST ? argument : string_in(TREE_OPERAND(argument, 0));
}

static std::string directive_word(tree arguments, int index) {
  return TREE_STRING_POINTER(string_in(directive_part(arguments, index)));
}

static void add_attribute(tree declaration, const char *name, tree value) {
  DECL_ATTRIBUTES(declaration) = tree_cons(get_identifier(name), value, DECL_ATTRIBUTES(declaration));
}

static tree level_clause(const std::string &level, location_t location) {
  static const std::map<std::string, omp_clause_code> levels = {
      {"gang", OMP_CLAUSE_GANG}, {"worker", OMP_CLAUSE_WORKER}, {"vector", OMP_CLAUSE_VECTOR}, {"seq", OMP_CLAUSE_SEQ}};
  tree clauses = NULL_TREE;
  return add_clause(&clauses, levels.at(level), NULL_TREE, location);
}

void name_routine_level(const std::string &entry) {
  size_t colon = entry.find(':');
  levels_by_name[entry.substr(colon + 1)] = entry.substr(0, colon);
}

static void give_named_level(tree function) {
  auto level = levels_by_name.find(name_of(function));
  if (level == levels_by_name.end() || DECL_SAVED_TREE(function) || oacc_get_fn_attrib(function))
    return;
  tree clause = level_clause(level->second, DECL_SOURCE_LOCATION(function));
  oacc_replace_fn_attrib(function, oacc_build_routine_dims(clause));
  add_attribute(function, "omp declare target", clause);
}

static void make_routine(tree function, tree arguments, bool is_bound_to = false) {
  location_t location = DECL_SOURCE_LOCATION(function);
  tree clauses = level_clause(directive_word(arguments, 0), location);
  if (integer_onep(directive_part(arguments, 1)) && directive_word(arguments, 2).empty())
    add_clause(&clauses, OMP_CLAUSE_NOHOST, NULL_TREE, location);
  if (!oacc_get_fn_attrib(function)) {
    oacc_replace_fn_attrib(function, oacc_build_routine_dims(clauses));
    add_attribute(function, "omp declare target", clauses);
  } else if (!is_bound_to) {
    oacc_verify_routine_clauses(function, &clauses, location, "#pragma acc routine");
  }
  if (!is_bound_to && !directive_word(arguments, 2).empty())
    add_attribute(function, BOUND_NAME, arguments);
}

static tree handle_routine(tree *node, tree, tree arguments, int, bool *is_dropped) {
  *is_dropped = true;
  if (TREE_CODE(*node) == FUNCTION_DECL)
    make_routine(*node, arguments);
  else if (TREE_CODE(*node) == TYPE_DECL ? !directive_word(arguments, 3).empty() : VAR_P(*node))
    waiting_directives.emplace_back(keep(*node), keep(arguments));
  else
    error("a %<routine%> directive with no name must stand before a function");
  TREE_USED(*node) |= TREE_CODE(*node) == TYPE_DECL;
  return NULL_TREE;
}

// The toolkit's headers have large tables for a branch that only nvcc takes.
static tree handle_device(tree *node, tree, tree, int, bool *is_dropped) {
  *is_dropped = true;
  bool is_global =
      TREE_CODE(*node) == FUNCTION_DECL || (VAR_P(*node) && !current_function_decl && !DECL_IN_SYSTEM_HEADER(*node));
  if (!is_global || has_attribute(*node, "omp declare target"))
    return NULL_TREE;
  add_attribute(*node, "omp declare target", NULL_TREE);
  if (symtab_node *known = symtab_node::get(*node))
    known->offloadable = 1;
  return NULL_TREE;
}

static tree handle_kernel(tree *, tree, tree, int, bool *is_dropped) {
  *is_dropped = true;
  return NULL_TREE;
}

void register_attributes(void *, void *) {
  static const attribute_spec attributes[] = {
      {ROUTINE_ATTRIBUTE, 4, 4, true, false, false, false, handle_routine, nullptr},
      {DEVICE_ATTRIBUTE, 0, 0, false, false, false, false, handle_device, nullptr},
      {KERNEL_ATTRIBUTE, 0, 0, false, false, false, false, handle_kernel, nullptr}};
  for (const attribute_spec &attribute : attributes)
    register_attribute(&attribute);
}

static tree outer_scope(tree scope) {
  return DECL_P(scope) ? DECL_CONTEXT(scope) : TYPE_CONTEXT(scope);
}

static tree declaration_of(tree scope) {
  return TYPE_P(scope) ? TYPE_NAME(scope) : scope;
}

// An instance of a class template has the template's name and place.
static bool is_same_scope(tree a, tree b) {
  return a == b || (TYPE_P(a) && TYPE_P(b) && TYPE_NAME(a) && TYPE_NAME(b) && TYPE_IDENTIFIER(a) == TYPE_IDENTIFIER(b));
}

static bool has_name(tree function, const std::string &name, tree directive) {
  size_t colons = name.rfind("::");
  if (!DECL_NAME(function) ||
      name.substr(colons == std::string::npos ? 0 : colons + 2) != IDENTIFIER_POINTER(DECL_NAME(function)))
    return false;
  tree home = DECL_CONTEXT(function);
  while (home && TREE_CODE(home) == NAMESPACE_DECL && !DECL_NAME(home))
    home = DECL_CONTEXT(home);
  if (colons != std::string::npos && colons > 0) {
    std::string scope = "::" + name.substr(0, std::min(colons, name.find('<')));
    return home && declaration_of(home) && DECL_NAME(declaration_of(home)) &&
           scope.substr(scope.rfind(':') + 1) == name_of(declaration_of(home));
  }
  for (tree scope = DECL_CONTEXT(directive); scope && home; scope = outer_scope(scope))
    if (is_same_scope(scope, home))
      return true;
  return !home || TREE_CODE(home) == TRANSLATION_UNIT_DECL;
}

static bool is_meant(tree function, tree directive, tree arguments) {
  if (VAR_P(directive))
    return DECL_CONTEXT(function) == TYPE_MAIN_VARIANT(TREE_TYPE(directive)) && DECL_LAMBDA_FUNCTION_P(function);
  return has_name(function, directive_word(arguments, 3), directive);
}

// A name that no scope around the directive has may have come from a namespace, by `using`.
static std::vector<tree> functions_meant(tree directive, tree arguments, const Variables &all) {
  std::vector<tree> visible, elsewhere;
  for (tree function : all) {
    if (is_meant(function, directive, arguments))
      visible.push_back(function);
    else if (DECL_NAME(function) && id_equal(DECL_NAME(function), directive_word(arguments, 3).c_str()) &&
             DECL_CONTEXT(function) && TREE_CODE(DECL_CONTEXT(function)) == NAMESPACE_DECL)
      elsewhere.push_back(function);
  }
  return visible.empty() ? elsewhere : visible;
}

// The name of a function with the same type, or else any symbol's.
static tree find_bound(tree function, const std::string &name, const Variables &all) {
  tree found = identifier_global_value(get_identifier(name.c_str()));
  found = found && TREE_CODE(found) == FUNCTION_DECL ? found : NULL_TREE;
  for (tree other : all)
    if (other != function && has_name(other, name, function) &&
        (!found || TREE_TYPE(other) == TREE_TYPE(function) || DECL_NAME(found) == DECL_NAME(function)))
      found = other;
  if (found)
    return found;
  found = build_fn_decl(name.c_str(), TREE_TYPE(function));
  SET_DECL_ASSEMBLER_NAME(found, get_identifier(name.c_str()));
  return found;
}

void inline_bare_definition(tree function) {
  if (lang_GNU_C() && optimize && DECL_EXTERNAL(function) && DECL_DECLARED_INLINE_P(function) &&
      !DECL_UNINLINABLE(function) && !DECL_IN_SYSTEM_HEADER(function))
    DECL_DISREGARD_INLINE_LIMITS(function) = 1;
}

void name_routines(const std::vector<tree> &functions) {
  Variables all(functions.begin(), functions.end());
  for (tree function : functions)
    each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
      if (TREE_CODE(*node) == FUNCTION_DECL && (!waiting_directives.empty() || has_attribute(*node, BOUND_NAME)))
        all.insert(*node);
      if (TREE_CODE(*node) == FUNCTION_DECL && !levels_by_name.empty())
        give_named_level(*node);
      return true;
    });
  for (const auto &directive : waiting_directives)
    for (tree function : functions_meant(directive.first, directive.second, all))
      if (!directive_word(directive.second, 2).empty() || !fndecl_built_in_p(function))
        make_routine(function, directive.second);
  for (tree function : all) {
    tree attribute = lookup_attribute(BOUND_NAME, DECL_ATTRIBUTES(function));
    if (!attribute)
      continue;
    tree target = find_bound(function, directive_word(TREE_VALUE(attribute), 2), all);
    if (!fndecl_built_in_p(target))
      make_routine(target, TREE_VALUE(attribute), true);
    bind_routine(function, target);
  }
}

} // namespace gpuld
