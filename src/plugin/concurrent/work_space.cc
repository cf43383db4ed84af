// With no `local`, iterations may still each define a variable and then use it. Such a variable has no value from
// outside, and none afterwards, if its procedure touches it nowhere but in loops that use it so.
#include "plugin/analysis/aliases.h"
#include "plugin/analysis/dependence.h"
#include "plugin/concurrent/concurrent.h"
#include "plugin/read/array_syntax.h"

namespace gpuld {

static tree variable_at(const Access &access) {
  if (descriptor_around(access.place) && !access.whole)
    return NULL_TREE;
  tree object = root_of(access.place).object;
  return descriptor_around(object) ? root_of(object).object : object;
}

static std::vector<Access> accesses_to(tree variable, tree code) {
  std::vector<Access> found;
  for (const Access &access : Effects(code).accesses)
    if (variable_at(access) == variable)
      found.push_back(access);
  return found;
}

static bool is_own_storage(tree variable) {
  if (!variable || !VAR_P(variable) || DECL_CONTEXT(variable) != current_function_decl || DECL_INITIAL(variable) ||
      DECL_ARTIFICIAL(variable) || DECL_HAS_VALUE_EXPR_P(variable) || is_other_name(variable) ||
      (lang_hooks.decls.omp_is_allocatable_or_ptr(variable) && !lang_hooks.decls.omp_allocatable_p(variable)))
    return false;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    if (decl_function_context(node->decl) == current_function_decl && mentions(DECL_SAVED_TREE(node->decl), variable))
      return false;
  return true;
}

static bool starts_concurrent_nest(tree node) {
  return Construct::is_counted(node) && Construct::loops[node].is_concurrent && !Construct::loops[node].joined;
}

static Statements loops_of(tree nest) {
  Statements loops = {nest};
  for (size_t at = 0; at < loops.size(); at++)
    each_outer_loop(body_of(loops[at]), [&](tree inner) {
      if (Construct::is_counted(inner) && Construct::loops[inner].joined)
        loops.push_back(inner);
    });
  return loops;
}

static bool follows_nest(tree nest, tree place) {
  Statements loops = loops_of(nest);
  return std::any_of(loops.begin(), loops.end(), [&](tree loop) { return follows_counter(loop, place); });
}

// A variable that is only passed to procedures may have a part for each iteration, which lasts to the next round.
static bool is_work_space(tree nest, const std::vector<Access> &accesses, bool runs_once) {
  bool is_set = false, is_used = false, is_seen = false;
  for (const Access &access : accesses) {
    if (follows_nest(nest, access.place))
      return false;
    is_set |= access.write || access.whole;
    is_used |= !access.write;
    is_seen |= !access.whole;
  }
  return is_set && is_used && (is_seen || runs_once);
}

// Adds the innermost nests that can each have their own, and returns how many accesses they hold.
static size_t find_owners(tree variable, tree code, size_t total, bool repeats, Statements &owners) {
  size_t covered = 0;
  each_outer_loop(code, [&](tree loop) {
    std::vector<Access> accesses = accesses_to(variable, loop);
    Statements inner;
    size_t inside = accesses.empty() ? 0 : find_owners(variable, body_of(loop), total, true, inner);
    bool runs_once = !repeats && accesses.size() == total && !TREE_STATIC(variable);
    if (inside < accesses.size() && starts_concurrent_nest(loop) && is_work_space(loop, accesses, runs_once))
      inner = {loop}, inside = accesses.size();
    owners.insert(owners.end(), inner.begin(), inner.end());
    covered += inside;
  });
  return covered;
}

static size_t count_releases(tree variable, tree code) {
  size_t count = 0;
  any_node(code, [&](tree node) {
    tree callee = TREE_CODE(node) == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
    count += callee && fndecl_built_in_p(callee, BUILT_IN_FREE) && mentions(node, variable);
    return false;
  });
  return count;
}

void privatise_work_space() {
  tree code = DECL_SAVED_TREE(current_function_decl);
  Variables seen;
  any_node(code, [&](tree nest) {
    if (!starts_concurrent_nest(nest))
      return false;
    Effects effects(nest);
    for (const Access &access : effects.accesses) {
      tree variable = variable_at(access);
      bool may_set = access.write || (access.whole && !effects.unknown.empty());
      if (may_set && is_own_storage(variable) && !effects.declared.count(variable) && !seen.count(variable) &&
          !mentions(OMP_FOR_CLAUSES(nest), variable) && !follows_nest(nest, access.place))
        seen.insert(variable);
    }
    return false;
  });
  for (tree variable : seen) {
    Statements owners;
    size_t total = accesses_to(variable, code).size() - count_releases(variable, code);
    if (find_owners(variable, code, total, false, owners) == total)
      for (tree nest : owners)
        for (tree loop : loops_of(nest))
          add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_PRIVATE, variable, EXPR_LOCATION(loop));
  }
}

} // namespace gpuld
