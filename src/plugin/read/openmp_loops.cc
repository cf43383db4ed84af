// `teams`, `parallel` and the outer parts of combined constructs go, and hand their private items and reductions to the
// loops inside them. No loop names a level, so each gets the one that its twin in OpenACC would.
//
// A `simd` loop of its own may have dependences that only the order within a vector keeps, so it must be proved
// parallel.
#include "plugin/read/openmp_loops.h"

#include "plugin/gcc/places.h"
#include "plugin/model/construct.h"
#include "plugin/read/array_syntax.h"
#include "plugin/read/counted.h"
#include "plugin/read/openmp_nests.h"

namespace gpuld {

static std::set<tree> read_targets;

bool is_read_target(tree node) {
  return read_targets.count(node);
}

static bool has_item(const std::vector<tree> &clauses, tree clause) {
  return std::any_of(clauses.begin(), clauses.end(), [&](tree other) {
    return variable_of(OMP_CLAUSE_DECL(other)) == variable_of(OMP_CLAUSE_DECL(clause));
  });
}

// A construct's own items hide those of the ones around it.
static std::vector<tree> items_inside(tree node, const std::vector<tree> &outer) {
  std::vector<tree> items;
  for (tree clause = OMP_CLAUSES(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
      items.push_back(clause);
  std::copy_if(outer.begin(), outer.end(), std::back_inserter(items),
               [own = items](tree clause) { return !has_item(own, clause); });
  return items;
}

// gfortran spells out how to make and merge the copies of an array.
static void add_item(tree loop, tree clause) {
  tree own =
      add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_CODE(clause), OMP_CLAUSE_DECL(clause), OMP_CLAUSE_LOCATION(clause));
  if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
    OMP_CLAUSE_REDUCTION_CODE(own) = OMP_CLAUSE_REDUCTION_CODE(clause);
  else if (lang_GNU_CXX())
    TREE_TYPE(own) = TREE_TYPE(clause); // its constructor and destructor
}

static void read_code(tree *code, const std::vector<tree> &items, bool is_shared_out, location_t location);

static tree read_loop(tree directive, const std::vector<tree> &items, bool is_shared_out, location_t location) {
  tree loop = make_node(OACC_LOOP);
  TREE_TYPE(loop) = void_type_node;
  TREE_SIDE_EFFECTS(loop) = 1;
  SET_EXPR_LOCATION(loop, EXPR_LOC_OR_LOC(directive, location));
  OMP_FOR_INIT(loop) = OMP_FOR_INIT(directive), OMP_FOR_COND(loop) = OMP_FOR_COND(directive);
  OMP_FOR_INCR(loop) = OMP_FOR_INCR(directive), OMP_FOR_PRE_BODY(loop) = OMP_FOR_PRE_BODY(directive);
  OMP_FOR_BODY(loop) = OMP_FOR_BODY(directive);
  for (tree clause : items)
    if (mentions(OMP_FOR_BODY(loop), variable_of(OMP_CLAUSE_DECL(clause))))
      add_item(loop, clause);
  if (TREE_CODE(directive) == OMP_FOR || TREE_CODE(directive) == OMP_DISTRIBUTE)
    for (const Iterations &level : iterations_of(loop))
      add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_PRIVATE, level.index, location);
  if (!is_shared_out)
    add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_AUTO, NULL_TREE, location);
  read_code(&OMP_FOR_BODY(loop), {}, false, EXPR_LOCATION(loop));
  return loop;
}

static void read_code(tree *code, const std::vector<tree> &items, bool is_shared_out, location_t location) {
  each_node(code, [&](tree *slot) {
    tree node = *slot;
    if (!is_openmp_loop(node) && TREE_CODE(node) != OMP_TEAMS && TREE_CODE(node) != OMP_PARALLEL)
      return true;
    bool is_independent = is_shared_out || TREE_CODE(node) != OMP_SIMD;
    if (is_openmp_loop(node) && !is_outer_part(node)) {
      *slot = read_loop(node, items_inside(node, items), is_independent, location);
    } else {
      *slot =
          sequence({is_outer_part(node) && OMP_FOR_PRE_BODY(node) ? OMP_FOR_PRE_BODY(node) : build_empty_stmt(location),
                    OMP_BODY(node)});
      read_code(slot, items_inside(node, items), true, EXPR_LOC_OR_LOC(node, location));
    }
    return false;
  });
}

// Without `teams` there is one team. More do no harm if its only work is one loop.
static void read_target(tree target) {
  Statements inside;
  bool is_one_loop = only_prepares(OMP_BODY(target), &inside) && inside.size() == 1;
  Statements loops;
  if (is_one_loop && TREE_CODE(inside[0]) == OMP_PARALLEL)
    is_one_loop = only_prepares(OMP_BODY(inside[0]), &loops) && loops.size() == 1;
  read_code(&OMP_BODY(target), {}, false, EXPR_LOCATION(target));
  OMP_TARGET_COMBINED(target) = 0;
  if (!is_one_loop && any_node(OMP_BODY(target), [](tree node) { return TREE_CODE(node) == OACC_LOOP; }))
    push_clause(target, OMP_CLAUSE_NUM_GANGS, integer_one_node);
  read_targets.insert(target);
}

// The threads of the caller's loop may leave their lanes to these.
static void read_callees(tree target, std::set<tree> &routines) {
  any_node(OMP_BODY(target), [&](tree node) {
    tree callee = TREE_CODE(node) == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
    if (callee && DECL_SAVED_TREE(callee) && !is_routine(callee) && !DECL_STATIC_CHAIN(callee) &&
        callee != current_function_decl && has_only_simd_loops(callee)) {
      read_code(&DECL_SAVED_TREE(callee), {}, false, DECL_SOURCE_LOCATION(callee));
      offer_lanes(callee, true);
      routines.insert(callee);
    }
    return false;
  });
}

// GCC would copy only a scalar's address, and GCC 12 only an array's descriptor.
static void refuse_firstprivate_allocatables(tree target) {
  for (tree clause = OMP_CLAUSES(target); (clause = omp_find_clause(clause, OMP_CLAUSE_FIRSTPRIVATE));
       clause = OMP_CLAUSE_CHAIN(clause)) {
    tree item = OMP_CLAUSE_DECL(clause);
    if (!DECL_P(item))
      continue;
    bool is_array = lang_hooks.decls.omp_array_data(item, true),
         is_allocatable = lang_hooks.decls.omp_allocatable_p(item);
    if (is_allocatable && !is_array)
      error_at(
          EXPR_LOCATION(target),
          "the allocatable scalar %qD cannot be firstprivate in this region; map it, or copy it to a plain variable",
          item);
    else if (is_array && !COPIES_FIRSTPRIVATE_ARRAYS &&
             (is_allocatable || !lang_hooks.decls.omp_is_allocatable_or_ptr(item)))
      error_at(EXPR_LOCATION(target),
               "the firstprivate array %qD needs GCC 13 or later in this region; or map it, or give it a fixed shape",
               item);
  }
}

void read_openmp_loops(std::vector<tree> &functions) {
  std::set<tree> routines;
  for (tree function : functions) {
    current_function_decl = function;
    each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *node, const std::vector<tree> &) {
      if (TREE_CODE(*node) != OMP_TARGET)
        return;
      input_location = EXPR_LOCATION(*node);
      if (lang_GNU_Fortran())
        simplify_inquiries(&OMP_BODY(*node));
      if (is_nest_of_loops(*node)) {
        read_target(*node);
        read_callees(*node, routines);
      } else {
        refuse_firstprivate_allocatables(*node);
      }
    });
  }
  current_function_decl = NULL_TREE;
  std::stable_partition(functions.begin(), functions.end(), [&](tree function) { return routines.count(function); });
}

} // namespace gpuld
