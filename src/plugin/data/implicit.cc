// By the standard, such a scalar is firstprivate and its sum is lost, but much code relies on the sum. The constructs
// keep the shape of the source, so updates are looked for in a tidied copy of each loop.
#include "plugin/data/implicit.h"

#include "plugin/analysis/liveness.h"
#include "plugin/analysis/survey.h"
#include "plugin/analysis/updates.h"
#include "plugin/data/clauses.h"
#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
#include "plugin/model/report.h"
#include "plugin/read/array_syntax.h"
#include "plugin/read/read.h"
#include "plugin/read/temporaries.h"
#include "plugin/read/tidy.h"

namespace gpuld {

// Drops each `private` item that is the index of an outer loop, of which the inner loop would get an undefined copy.
static void drop_private(tree code, const Variables &outer) {
  each_node(&code, [&](tree *node) {
    if (TREE_CODE(*node) != OACC_LOOP)
      return true;
    for (tree *link = &OMP_FOR_CLAUSES(*node); *link;) {
      tree item = OMP_CLAUSE_CODE(*link) == OMP_CLAUSE_PRIVATE ? OMP_CLAUSE_DECL(*link) : NULL_TREE;
      if (item && DECL_P(item) && outer.count(item))
        *link = OMP_CLAUSE_CHAIN(*link);
      else
        link = &OMP_CLAUSE_CHAIN(*link);
    }
    Variables indices = outer;
    for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(*node)); level++) {
      tree index = assigned_scalar(TREE_VEC_ELT(OMP_FOR_INIT(*node), level));
      // For an unusual step, gfortran counts with a variable of its own and computes the index first in the body.
      if (index && is_generated(index, "count"))
        any_node(OMP_FOR_BODY(*node), [&, count = index](tree statement) {
          bool computes = assigned_scalar(statement) && mentions(statement, count);
          index = computes ? assigned_scalar(statement) : index;
          return computes;
        });
      if (index)
        indices.insert(index);
    }
    drop_private(OMP_FOR_BODY(*node), indices);
    return false;
  });
}

static tree tidied_body(tree loop) {
  tree copy = tidy_code(scratch_copy(OMP_FOR_BODY(loop)));
  remove_temporaries(&copy, Effects(loop).declared, true);
  return copy;
}

static bool is_parallel_loop(tree node) {
  return TREE_CODE(node) == OACC_LOOP && !omp_find_clause(OMP_FOR_CLAUSES(node), OMP_CLAUSE_SEQ) &&
         !omp_find_clause(OMP_FOR_CLAUSES(node), OMP_CLAUSE_AUTO);
}

static bool may_span_gangs(tree loop) {
  return has_clause(loop, OMP_CLAUSE_GANG) ||
         !(has_clause(loop, OMP_CLAUSE_WORKER) || has_clause(loop, OMP_CLAUSE_VECTOR));
}

static bool may_have_several_gangs(tree construct) {
  tree gangs = omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_NUM_GANGS);
  bool spans = false;
  each_node(&OMP_BODY(construct), [&](tree *node) {
    spans |= is_parallel_loop(*node) ? may_span_gangs(*node)
                                     : TREE_CODE(*node) == FUNCTION_DECL && routine_levels(*node) & LEVEL_GANG;
    return !is_parallel_loop(*node);
  });
  return TREE_CODE(construct) == OACC_PARALLEL && (gangs ? !integer_onep(OMP_CLAUSE_OPERAND(gangs, 0)) : spans);
}

static bool is_only_accumulated(tree code, tree scalar) {
  bool only = true;
  each_node(&code, [&](tree *node) {
    if (TREE_CODE(*node) != OACC_LOOP)
      only &= *node != scalar;
    else if (mentions(*node, scalar))
      only &= reduction_operator(tidied_body(*node), scalar, false) != ERROR_MARK ||
              find_item(OMP_FOR_CLAUSES(*node), OMP_CLAUSE_REDUCTION, scalar);
    return TREE_CODE(*node) != OACC_LOOP;
  });
  return only;
}

bool is_implicit_total(tree code, tree scalar) {
  return is_only_accumulated(code, scalar) &&
         any_node(code, [&](tree node) { return is_parallel_loop(node) && mentions(node, scalar); });
}

namespace {

class ReductionAdder {
public:
  explicit ReductionAdder(tree edited) : construct(edited), whole(OMP_BODY(edited)) {}

  // `outer` are the reductions of the loop around; `inside` says that some loop around is parallel.
  void visit(tree code, const Reductions &outer, bool inside) {
    each_node(&code, [&](tree *node) {
      if (TREE_CODE(*node) != OACC_LOOP)
        return true;
      visit_loop(*node, outer, inside);
      return false;
    });
  }

private:
  tree construct;
  Effects whole;

  void visit_loop(tree loop, const Reductions &outer, bool inside) {
    tree *clauses = &OMP_FOR_CLAUSES(loop);
    bool parallel = is_parallel_loop(loop);
    Effects effects(loop);
    Reductions reductions;
    tree body = NULL_TREE;
    for (const auto &write : effects.writes) {
      tree scalar = write.first;
      if (tree named = find_item(*clauses, OMP_CLAUSE_REDUCTION, scalar)) {
        reductions[scalar] = OMP_CLAUSE_REDUCTION_CODE(named);
        keep_reference_as_item(OMP_CLAUSES(construct), scalar);
      }
      if (reductions.count(scalar) || effects.declared.count(scalar) || effects.atomic.count(scalar) ||
          !effects.reads.count(scalar))
        continue;
      body = body ? body : tidied_body(loop);
      tree_code code = parallel || outer.count(scalar) ? reduction_operator(body, scalar, false) : ERROR_MARK;
      if (code == ERROR_MARK)
        continue;
      if (!inside)
        share(loop, scalar);
      reductions[scalar] = code;
      OMP_CLAUSE_REDUCTION_CODE(add_clause(clauses, OMP_CLAUSE_REDUCTION, scalar, EXPR_LOCATION(loop))) = code;
      mark_implicit(find_item(*clauses, OMP_CLAUSE_REDUCTION, scalar));
    }
    visit(OMP_FOR_BODY(loop), reductions, inside || parallel);
  }

  // Makes the total reach the host, if the loop is spread over gangs.
  void share(tree loop, tree scalar) {
    tree *clauses = &OMP_CLAUSES(construct);
    bool spans_gangs = may_span_gangs(loop);
    if (find_item(*clauses, OMP_CLAUSE_REDUCTION, scalar))
      return;
    if (whole.declared.count(scalar) || find_private(*clauses, scalar))
      return;
    if (is_only_accumulated(OMP_BODY(construct), scalar) && (spans_gangs || !may_have_several_gangs(construct))) {
      map_scalar(clauses, scalar, GOMP_MAP_TOFROM, EXPR_LOCATION(construct));
      return;
    }
    if (spans_gangs)
      warning_at(EXPR_LOCATION(loop), 0,
                 "the total in %qs does not reach the host, because the construct also uses it outside its loops",
                 name_of(scalar).c_str());
  }
};

} // namespace

static void add_implicit_reductions(tree construct) {
  ReductionAdder(construct).visit(OMP_BODY(construct), {}, false);
}

static bool reduces(tree node, tree scalar) {
  return TREE_CODE(node) == OACC_LOOP && find_item(OMP_FOR_CLAUSES(node), OMP_CLAUSE_REDUCTION, scalar);
}

static bool maps_scalar(tree clauses, tree scalar) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (mapped_scalar(clause) == scalar)
      return true;
  return false;
}

static bool gives_own_copy(tree clauses, tree scalar) {
  return find_private(clauses, scalar) || find_item(clauses, OMP_CLAUSE_REDUCTION, scalar);
}

static bool is_left_implicit(tree scalar, tree construct, const std::vector<tree> &around) {
  return !is_declared(scalar) && !gives_own_copy(OMP_CLAUSES(construct), scalar) &&
         !maps_scalar(OMP_CLAUSES(construct), scalar) && !declares(OMP_BODY(construct), scalar) &&
         std::none_of(around.begin(), around.end(), [&](tree clauses) { return maps_scalar(clauses, scalar); });
}

// The row's sum must not be the copy that the construct maps for another loop's total, or that a data construct has.
static void privatise_inner_totals(tree construct, const std::vector<tree> &around) {
  Statements outermost;
  each_node(&OMP_BODY(construct), [&](tree *node) {
    if (is_parallel_loop(*node))
      outermost.push_back(*node);
    return !is_parallel_loop(*node);
  });
  for (tree loop : outermost) {
    Effects effects(loop);
    for (tree scalar : effects.changed()) {
      auto reduces_it = [&](tree node) { return reduces(node, scalar); };
      if (effects.atomic.count(scalar) || gives_own_copy(OMP_FOR_CLAUSES(loop), scalar) ||
          !any_node(OMP_FOR_BODY(loop), reduces_it) || !is_left_implicit(scalar, construct, around))
        continue;
      tree body = tidied_body(loop);
      // Where another loop's total must reach the host, the construct has to map the scalar.
      if (!Liveness(body, {scalar}).is_live_before(body, scalar) ||
          std::any_of(outermost.begin(), outermost.end(), reduces_it)) {
        add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_PRIVATE, scalar, EXPR_LOCATION(loop));
        continue;
      }
      add_clause(&OMP_CLAUSES(construct), OMP_CLAUSE_FIRSTPRIVATE, scalar, EXPR_LOCATION(construct));
      warning_at(EXPR_LOCATION(loop), 0,
                 "each thread has its own %qs, because only an inner loop names it in a %<reduction%>",
                 name_of(scalar).c_str());
    }
  }
}

static bool is_updated(tree code, tree scalar) {
  return any_node(code, [&](tree node) {
    if (TREE_CODE(node) == COND_EXPR && mentions(COND_EXPR_COND(node), scalar))
      return Effects(node).writes.count(scalar) != 0;
    return assigned_scalar(node) == scalar && mentions(TREE_OPERAND(node, 1), scalar);
  });
}

// A running value that is no reduction, such as a maximum with its place, stays firstprivate. So does a flag.
static void warn_of_lost_values(tree construct, const std::vector<tree> &around) {
  Effects whole(OMP_BODY(construct));
  each_node(&OMP_BODY(construct), [&](tree *loop) {
    if (!is_parallel_loop(*loop))
      return true;
    Effects effects(*loop);
    tree body = NULL_TREE;
    for (tree scalar : effects.changed()) {
      bool is_only_set = is_local(scalar) && !whole.reads.count(scalar) && !whole.addressed.count(scalar);
      if (effects.declared.count(scalar) || effects.atomic.count(scalar) || reduces(*loop, scalar) ||
          !is_left_implicit(scalar, construct, around) || !(is_only_set || is_updated(OMP_FOR_BODY(*loop), scalar)))
        continue;
      body = body ? body : tidied_body(*loop);
      if (mentions(body, scalar) && (is_only_set || Liveness(body, {scalar}).is_live_before(body, scalar)) &&
          Liveness(DECL_SAVED_TREE(current_function_decl), {scalar}).is_live_after(construct, scalar))
        warning_at(EXPR_LOCATION(*loop), 0, "each thread has its own %qs, which does not reach the host, because %s",
                   name_of(scalar).c_str(), is_only_set ? "no data clause names it" : "its update is not a reduction");
    }
    return false;
  });
}

// A queue would copy such a total back for nothing, perhaps after the function has returned.
static bool is_queued_scratch(tree construct, tree scalar) {
  return TREE_CODE(construct) == OACC_SERIAL && has_clause(construct, OMP_CLAUSE_ASYNC) && is_local(scalar) &&
         !TREE_ADDRESSABLE(scalar) &&
         !Liveness(DECL_SAVED_TREE(current_function_decl), {scalar}).is_live_after(construct, scalar);
}

static bool is_cxx_reference(tree scalar) {
  return !lang_GNU_Fortran() && is_by_reference(scalar);
}

// A C++ reference needs an item of its own even inside a data construct that maps its target.
static bool needs_map(tree scalar, tree construct, const std::vector<tree> &around) {
  if (POINTER_TYPE_P(TREE_TYPE(value_of(scalar))) || is_bit_field_name(scalar))
    return false;
  if (is_cxx_reference(scalar))
    return is_left_implicit(scalar, construct, {});
  return is_left_implicit(scalar, construct, around) && !is_queued_scratch(construct, scalar);
}

// `inside` are the clauses of the sequential loops around the code.
static void map_totals_in(tree code, tree construct, const std::vector<tree> &around, const std::vector<tree> &inside) {
  each_node(&code, [&](tree *loop) {
    if (TREE_CODE(*loop) != OACC_LOOP)
      return true;
    // Each gang that runs the whole loop has a total of its own.
    bool is_for_each_gang = !may_span_gangs(*loop) && may_have_several_gangs(construct);
    for (tree scalar : Effects(*loop).changed())
      if (!is_for_each_gang && reduces(*loop, scalar) && needs_map(scalar, construct, around) &&
          std::none_of(inside.begin(), inside.end(), [&](tree clauses) { return find_private(clauses, scalar); }))
        map_scalar(&OMP_CLAUSES(construct), scalar, GOMP_MAP_TOFROM, EXPR_LOCATION(construct));
    if (!is_parallel_loop(*loop)) {
      std::vector<tree> deeper = inside;
      deeper.push_back(OMP_FOR_CLAUSES(*loop));
      map_totals_in(OMP_FOR_BODY(*loop), construct, around, deeper);
    }
    return false;
  });
}

static void map_totals(tree construct, const std::vector<tree> &around) {
  for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && scalar_item(clause) && !is_declared(scalar_item(clause)))
      map_scalar(&OMP_CLAUSES(construct), scalar_item(clause), GOMP_MAP_TOFROM, EXPR_LOCATION(construct));
  map_totals_in(OMP_BODY(construct), construct, around, {});
}

// gfortran leaves a `loop` construct with no location, unless it is part of a combined one.
static void locate_loops(tree code) {
  any_node(code, [](tree loop) {
    if (TREE_CODE(loop) == OACC_LOOP && !EXPR_HAS_LOCATION(loop))
      SET_EXPR_LOCATION(loop, EXPR_LOCATION(TREE_VEC_ELT(OMP_FOR_COND(loop), 0)));
    return false;
  });
}

// The pre-pass writes the clause for a section, and the defaults give it to an array that is passed by reference.
static void copy_reduced_arrays(tree construct) {
  for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree array = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!array || !DECL_P(array) || TREE_CODE(TREE_TYPE(array)) != ARRAY_TYPE ||
        int_size_in_bytes(TREE_TYPE(array)) < 0 || is_in_data_clause(array, construct, {}))
      continue;
    TREE_ADDRESSABLE(array) = 1;
    OMP_CLAUSE_SET_MAP_KIND(push_clause(construct, OMP_CLAUSE_MAP, array), GOMP_MAP_TOFROM);
  }
}

void complete_clauses() {
  for (const Construct &construct : find_constructs()) {
    tree *body = construct.node ? &OMP_BODY(construct.node) : &DECL_SAVED_TREE(construct.function);
    locate_loops(*body);
    drop_private(*body, {});
    if (lang_GNU_Fortran())
      simplify_inquiries(body);
    if (construct.is_openmp())
      continue;
    if (construct.kind == Construct::PARALLEL) {
      add_implicit_reductions(construct.node);
      privatise_inner_totals(construct.node, construct.around);
      warn_of_lost_values(construct.node, construct.around);
    }
    if (construct.kind == Construct::PARALLEL || construct.kind == Construct::SERIAL) {
      map_totals(construct.node, construct.around);
      copy_reduced_arrays(construct.node);
    }
  }
}

} // namespace gpuld
