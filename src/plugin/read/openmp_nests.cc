// A region is a nest if it has only `teams`, `distribute`, `parallel`, `for`, `loop`, `simd` and `atomic`, if teams and
// threads do nothing but their loops, and if nothing asks which team or thread it is. Any other region keeps OpenMP's
// own teams (devlib/openmp).
//
// A function of another file may ask. Called from a nest, it finds that each thread is a team of its own. That is a
// true answer inside a loop of threads, unless the source says how many teams or threads there are, or which team has
// an iteration. A `for` outside `teams` says that there is one team.
#include "plugin/read/openmp_nests.h"

#include "plugin/analysis/aliases.h"
#include "plugin/analysis/effects.h"
#include "plugin/analysis/owners.h"
#include "plugin/analysis/survey.h"
#include "plugin/gcc/places.h"
#include "plugin/model/construct.h"
#include "plugin/read/counted.h"

namespace gpuld {

// What a call may do, beyond plain code.
constexpr unsigned USES_OPENMP = 1, IS_UNSEEN = 2, HAS_LOOP = 4;

bool is_openmp_loop(tree node) {
  tree_code code = TREE_CODE(node);
  return code == OMP_FOR || code == OMP_SIMD || code == OMP_DISTRIBUTE || code == OMP_LOOP;
}

static bool is_construct(tree node) {
  tree_code code = TREE_CODE(node);
  return TREE_CODE_CLASS(code) == tcc_statement && startswith(get_tree_code_name(code), "omp_") &&
         !startswith(get_tree_code_name(code), "omp_atomic") &&
         strcmp(get_tree_code_name(code), "omp_structured_block") != 0;
}

static unsigned reach_of_call(tree call);

static unsigned reach_of_function(tree function) {
  static std::map<tree, unsigned> known;
  std::string name = DECL_NAME(function) ? IDENTIFIER_POINTER(DECL_NAME(function)) : "";
  name.erase(0, startswith(name.c_str(), "__builtin_") ? strlen("__builtin_") : 0);
  if (!DECL_SAVED_TREE(function)) {
    if (startswith(name.c_str(), "omp_") || startswith(name.c_str(), "GOMP_"))
      return name == "omp_is_initial_device" ? 0 : USES_OPENMP;
    return fndecl_built_in_p(function) || DECL_IN_SYSTEM_HEADER(function) || is_routine(function) ||
                   startswith(ptx_name(function).c_str(), "_gfortran_")
               ? 0
               : IS_UNSEEN;
  }
  // A function that calls itself is not known until it is done.
  if (!known.insert({function, IS_UNSEEN}).second)
    return known[function];
  unsigned reach = 0;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    reach |= TREE_CODE(*node) == FUNCTION_DECL || TREE_CODE(*node) == CALL_EXPR ? reach_of_call(*node) : 0;
    reach |= is_construct(*node) && TREE_CODE(*node) != OMP_SIMD ? USES_OPENMP : 0;
    reach |= TREE_CODE(*node) == OMP_LOOP ? HAS_LOOP : 0;
    return true;
  });
  return known[function] = reach;
}

// A function counts wherever it is named. The choice among variants depends on the constructs around the call.
static unsigned reach_of_call(tree call) {
  if (TREE_CODE(call) == FUNCTION_DECL)
    return has_attribute(call, "omp declare variant base") ? USES_OPENMP : reach_of_function(call);
  return CALL_EXPR_FN(call) && !get_callee_fndecl(call) ? IS_UNSEEN : 0;
}

// Such a file may have made room for each team.
static bool file_counts_teams() {
  static const bool found = [] {
    bool counts = false;
    cgraph_node *function;
    FOR_EACH_FUNCTION (function)
      each_source_node(&DECL_SAVED_TREE(function->decl), [&](tree *node) {
        counts |=
            TREE_CODE(*node) == FUNCTION_DECL && DECL_NAME(*node) && id_equal(DECL_NAME(*node), "omp_get_num_teams");
        return !counts;
      });
    return counts;
  }();
  return found;
}

// GCC spreads `teams loop` over each team's threads too. A `loop` in a callee would then share its iterations among
// threads that are in different calls, and wait for them.
void keep_teams_loops_to_one_thread(tree function) {
  auto calls_loop = [](tree node) { return TREE_CODE(node) == FUNCTION_DECL && reach_of_function(node) & HAS_LOOP; };
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *teams) {
    if (TREE_CODE(*teams) != OMP_TEAMS)
      return true;
    bool found = false;
    each_source_node(&OMP_BODY(*teams), [&](tree *node) {
      found |= TREE_CODE(*node) == OMP_LOOP && any_node(OMP_FOR_BODY(*node), calls_loop);
      return !is_construct(*node);
    });
    if (!found)
      return false;
    if (tree limit = omp_find_clause(OMP_CLAUSES(*teams), OMP_CLAUSE_THREAD_LIMIT))
      OMP_CLAUSE_THREAD_LIMIT_EXPR(limit) = integer_one_node;
    else
      add_clause(&OMP_CLAUSES(*teams), OMP_CLAUSE_THREAD_LIMIT, integer_one_node, EXPR_LOCATION(*teams));
    return false;
  });
}

// Whose loops are all there, and are not over iterators.
static bool is_rectangle(tree loop) {
  if (awaits_transformation(loop))
    return false;
  tree originals = OMP_FOR_ORIG_DECLS(loop);
  for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level++)
    if ((originals && TREE_CODE(TREE_VEC_ELT(originals, level)) == TREE_LIST) ||
        TREE_CODE(TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(loop), level), 1)) == TREE_VEC ||
        TREE_CODE(TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_COND(loop), level), 1)) == TREE_VEC)
      return false;
  return true;
}

// For an unusual step, gfortran counts with a variable of its own.
bool names_index(tree clause, tree loop) {
  omp_clause_code code = OMP_CLAUSE_CODE(clause);
  if (code != OMP_CLAUSE_LASTPRIVATE && code != OMP_CLAUSE_LINEAR)
    return false;
  return any_node(loop, [&](tree inner) {
    if (!is_openmp_loop(inner) || is_outer_part(inner) || !is_rectangle(inner))
      return false;
    std::vector<Iterations> all = iterations_of(inner);
    return std::any_of(all.begin(), all.end(), [&](const Iterations &one) {
      return one.index == OMP_CLAUSE_DECL(clause) ||
             (is_generated(one.index, "count") && any_node(OMP_FOR_BODY(inner), [&](tree node) {
                return assigned_scalar(node) == OMP_CLAUSE_DECL(clause) && mentions(node, one.index);
              }));
    });
  });
}

bool only_prepares(tree code, Statements *inside) {
  Effects all(code);
  bool only = true;
  each_node(&code, [&](tree *slot) {
    tree node = *slot, scalar = TREE_CODE(node) == INIT_EXPR ? scalar_of(TREE_OPERAND(node, 0)) : assigned_scalar(node);
    if (TREE_CODE(node) == STATEMENT_LIST || TREE_CODE(node) == BIND_EXPR || is_wrapper(node) ||
        (CONVERT_EXPR_P(node) && VOID_TYPE_P(TREE_TYPE(node))))
      return true;
    if (is_construct(node))
      inside->push_back(node);
    else if (TREE_CODE(node) == DECL_EXPR)
      only &= !VAR_P(DECL_EXPR_DECL(node)) ||
              (scalar_of(DECL_EXPR_DECL(node)) &&
               (!DECL_INITIAL(DECL_EXPR_DECL(node)) || Effects(DECL_INITIAL(DECL_EXPR_DECL(node))).is_pure()));
    else if (scalar)
      only &= (all.declared.count(scalar) || DECL_ARTIFICIAL(scalar)) && !is_by_reference(scalar) &&
              Effects(TREE_OPERAND(node, 1)).is_pure();
    else
      only &= DECL_P(node) || CONSTANT_CLASS_P(node) || TREE_CODE(node) == DEBUG_BEGIN_STMT || label_of(node) ||
              Effects(node).is_pure();
    return false;
  });
  return only;
}

// Whether the code declares an array or a structure outside its constructs.
static bool declares_memory(tree code) {
  bool found = false;
  each_node(&code, [&](tree *node) {
    for (tree local = TREE_CODE(*node) == BIND_EXPR ? BIND_EXPR_VARS(*node) : NULL_TREE; local;
         local = DECL_CHAIN(local))
      found |= VAR_P(local) && AGGREGATE_TYPE_P(TREE_TYPE(local));
    return !is_construct(*node);
  });
  return found;
}

// In C++ that flag of a field means `mutable`.
static bool has_mutable_part(tree type) {
  type = strip_array_types(type);
  for (tree field = RECORD_OR_UNION_TYPE_P(type) ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL && (DECL_LANG_FLAG_0(field) || has_mutable_part(TREE_TYPE(field))))
      return true;
  return false;
}

static bool leads_to_constant(tree type) {
  return POINTER_TYPE_P(type) && TYPE_READONLY(strip_array_types(TREE_TYPE(type))) &&
         !has_mutable_part(TREE_TYPE(type));
}

// C and C++ write a variable by its name, or through an address that is not a constant's.
static bool may_write_object(tree code, tree variable, bool is_constant = false) {
  auto is_part = [&](tree place) {
    tree base = get_base_address(place);
    return base && (base == variable ||
                    (TREE_CODE(base) == INDIRECT_REF && without_conversions(TREE_OPERAND(base, 0)) == variable));
  };
  bool writes = false;
  each_node(&code, [&](tree *slot) {
    tree node = *slot;
    switch (TREE_CODE(node)) {
    case ADDR_EXPR:
      writes |= is_part(TREE_OPERAND(node, 0)) && !(is_constant && node == without_conversions(code)) &&
                !leads_to_constant(TREE_TYPE(node));
      return true;
    case MODIFY_EXPR:
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      writes |= is_part(TREE_OPERAND(node, 0));
      return true;
    case INDIRECT_REF:
      return without_conversions(TREE_OPERAND(node, 0)) != variable;
    case CALL_EXPR: {
      tree parameters = CALL_EXPR_FN(node) ? TYPE_ARG_TYPES(TREE_TYPE(TREE_TYPE(CALL_EXPR_FN(node)))) : NULL_TREE;
      for (int index = 0; index < call_expr_nargs(node);
           index++, parameters = parameters ? TREE_CHAIN(parameters) : NULL_TREE)
        writes |= may_write_object(CALL_EXPR_ARG(node, index), variable,
                                   parameters && leads_to_constant(TREE_VALUE(parameters)));
      writes |= may_write_object(CALL_EXPR_FN(node), variable);
      return false;
    }
    case OMP_CLAUSE:
      return false;
    default:
      writes |= node == variable && TREE_CODE(TREE_TYPE(node)) == REFERENCE_TYPE && !leads_to_constant(TREE_TYPE(node));
      return true;
    }
  });
  return writes;
}

static bool may_modify(tree code, tree variable) {
  if (!lang_GNU_Fortran())
    return may_write_object(code, variable);
  Effects effects(code);
  return std::any_of(effects.accesses.begin(), effects.accesses.end(), [&](const Access &access) {
    return (access.write || access.whole) && variable_of(access.place) == variable;
  });
}

namespace {

class NestTest {
public:
  explicit NestTest(tree tested) : target(tested) {}

  // `outer` is the kind of construct that the code is directly in.
  bool accepts(tree code, tree_code outer, bool is_in_threads) {
    bool all = true;
    each_source_node(&code, [&](tree *node) {
      unsigned reach = TREE_CODE(*node) == FUNCTION_DECL || TREE_CODE(*node) == CALL_EXPR ? reach_of_call(*node) : 0;
      all &= !(reach & USES_OPENMP) &&
             !(reach & IS_UNSEEN && target && (!is_in_threads || is_numbered || file_counts_teams()));
      all = all && (!is_construct(*node) || accepts_construct(*node, outer, is_in_threads));
      return all && !is_construct(*node);
    });
    return all;
  }

private:
  tree target; // null in a function
  bool has_teams = false, is_numbered = false;

  bool accepts_construct(tree node, tree_code outer, bool is_in_threads) {
    tree_code code = TREE_CODE(node);
    bool is_group = code == OMP_TEAMS || code == OMP_PARALLEL;
    if (!(is_group || is_openmp_loop(node)) || (!target && code != OMP_SIMD) ||
        (code == OMP_FOR && outer != OMP_PARALLEL))
      return false;
    has_teams |= code == OMP_TEAMS;
    is_numbered |= code == OMP_FOR && !has_teams;
    Statements inside;
    if (is_group || is_outer_part(node)) {
      if (!only_prepares(OMP_BODY(node), &inside) || declares_memory(OMP_BODY(node)) || inside.empty() ||
          (inside.size() > 1 && code != OMP_PARALLEL))
        return false;
      // Each team or thread would run the whole of any other.
      auto shares_out = [&](tree inner) {
        tree binding = TREE_CODE(inner) == OMP_LOOP ? omp_find_clause(OMP_CLAUSES(inner), OMP_CLAUSE_BIND) : NULL_TREE;
        return TREE_CODE(inner) == (code == OMP_TEAMS ? OMP_DISTRIBUTE : OMP_FOR) ||
               (TREE_CODE(inner) == OMP_LOOP && !(binding && OMP_CLAUSE_BIND_KIND(binding) == OMP_CLAUSE_BIND_THREAD));
      };
      if (is_group && !std::all_of(inside.begin(), inside.end(), shares_out))
        return false;
    } else if (!is_plain_loop(node)) {
      return false;
    }
    for (tree clause = OMP_CLAUSES(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (!accepts_clause(clause, node, inside.size() > 1))
        return false;
    return accepts(OMP_BODY(node), code, is_in_threads || code == OMP_FOR || code == OMP_LOOP);
  }

  // Rectangular, and over numbers or pointers whose last values the host does not want.
  bool is_plain_loop(tree loop) const {
    if (!is_rectangle(loop))
      return false;
    std::vector<Iterations> all = iterations_of(loop);
    bool keeps_index = TREE_CODE(loop) == OMP_SIMD || TREE_CODE(loop) == OMP_LOOP;
    return !all.empty() && std::none_of(all.begin(), all.end(),
                                        [&](const Iterations &one) { return keeps_index && is_mapped(one.index); });
  }

  bool is_mapped(tree scalar) const {
    for (tree clause = target ? OMP_CLAUSES(target) : NULL_TREE; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (mapped_scalar(clause) == scalar)
        return true;
    return is_global_var(scalar) && has_attribute(scalar, "omp declare target");
  }

  static bool is_plain_item(tree clause) {
    tree variable = variable_of(OMP_CLAUSE_DECL(clause));
    return variable && !(lang_GNU_CXX() && VAR_P(variable) && DECL_HAS_VALUE_EXPR_P(variable));
  }

  static bool is_plain_reduction(tree clause) {
    tree item = OMP_CLAUSE_DECL(clause), type = TREE_TYPE(item);
    bool is_array = descriptor_type_of(item) || TREE_CODE(item) == MEM_REF || array_type_of(item);
    return operator_name(OMP_CLAUSE_REDUCTION_CODE(clause)) && !OMP_CLAUSE_REDUCTION_INSCAN(clause) &&
           !OMP_CLAUSE_REDUCTION_TASK(clause) && !(OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) && !lang_GNU_Fortran()) &&
           (is_array || (scalar_item(clause) && is_number(is_by_reference(item) ? TREE_TYPE(type) : type)));
  }

  // With several loops in one `parallel`, a thread's own variable could carry a value from one to the next.
  bool accepts_clause(tree clause, tree node, bool has_several_loops) {
    switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_PRIVATE:
      return is_plain_item(clause) && !needs_own_data(node, clause) &&
             !(has_several_loops && is_carried(node, OMP_CLAUSE_DECL(clause)));
    case OMP_CLAUSE_FIRSTPRIVATE:
      return is_plain_item(clause) && is_only_read(node, clause);
    case OMP_CLAUSE_REDUCTION:
      return is_plain_item(clause) && is_plain_reduction(clause);
    case OMP_CLAUSE_LASTPRIVATE:
    case OMP_CLAUSE_LINEAR:
      return names_index(clause, node) && !is_mapped(OMP_CLAUSE_DECL(clause));
    case OMP_CLAUSE_IF:
      return TREE_CODE(node) == OMP_SIMD ||
             (OMP_CLAUSE_IF_MODIFIER(clause) == ERROR_MARK && is_condition_of_target(OMP_CLAUSE_IF_EXPR(clause)));
    case OMP_CLAUSE_NUM_TEAMS:
    case OMP_CLAUSE_NUM_THREADS:
      is_numbered = true;
      // FALLTHROUGH
    case OMP_CLAUSE_THREAD_LIMIT: // which a team of one thread meets
      return !integer_onep(OMP_CLAUSE_OPERAND(clause, 0));
    case OMP_CLAUSE_DIST_SCHEDULE:
      is_numbered = true;
      return true;
    case OMP_CLAUSE_SHARED:
    case OMP_CLAUSE_DEFAULT:
    case OMP_CLAUSE_COLLAPSE:
    case OMP_CLAUSE_SCHEDULE:
    case OMP_CLAUSE_NOWAIT:
    case OMP_CLAUSE_PROC_BIND:
    case OMP_CLAUSE_ORDER:
    case OMP_CLAUSE_BIND:
    case OMP_CLAUSE_SAFELEN:
    case OMP_CLAUSE_SIMDLEN:
    case OMP_CLAUSE_ALIGNED:
    case OMP_CLAUSE_NONTEMPORAL:
      return true;
    default:
      return false;
    }
  }

  // One `if` on a combined construct speaks for both, and a false one keeps the region on one thread of the host.
  bool is_condition_of_target(tree condition) const {
    tree own = target ? omp_find_clause(OMP_CLAUSES(target), OMP_CLAUSE_IF) : NULL_TREE;
    return own && OMP_TARGET_COMBINED(target) &&
           (OMP_CLAUSE_IF_MODIFIER(own) == ERROR_MARK || same(OMP_CLAUSE_IF_EXPR(own), condition));
  }

  static bool is_only_read(tree node, tree clause) {
    tree variable = OMP_CLAUSE_DECL(clause), type = TREE_TYPE(variable);
    if (!scalar_item(clause))
      return !TREE_ADDRESSABLE(POINTER_TYPE_P(type) ? TREE_TYPE(type) : type) && !may_modify(OMP_BODY(node), variable);
    return !Effects(OMP_BODY(node)).changes(variable);
  }

  static bool is_carried(tree parallel, tree variable) {
    Statements loops;
    only_prepares(OMP_BODY(parallel), &loops);
    auto uses = [&](tree loop) {
      return mentions(loop, variable) && !find_item(OMP_CLAUSES(loop), OMP_CLAUSE_PRIVATE, variable);
    };
    return std::count_if(loops.begin(), loops.end(), uses) > 1;
  }
};

} // namespace

bool is_nest_of_loops(tree target) {
  for (tree clause = OMP_CLAUSES(target); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_IN_REDUCTION || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_ALLOCATE ||
        (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_THREAD_LIMIT && integer_onep(OMP_CLAUSE_OPERAND(clause, 0))))
      return false;
  return NestTest(target).accepts(OMP_BODY(target), OMP_TARGET, false);
}

bool has_only_simd_loops(tree function) {
  return any_node(DECL_SAVED_TREE(function), [](tree node) { return TREE_CODE(node) == OMP_SIMD; }) &&
         NestTest(NULL_TREE).accepts(DECL_SAVED_TREE(function), FUNCTION_DECL, true);
}

} // namespace gpuld
