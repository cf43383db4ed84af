// GCC runs a `kernels` region on one thread. Here it becomes host code that launches `parallel` and `serial`
// constructs:
//
//     tidy.cc         one shape for the three languages
//     arrays.cc       gfortran's array syntax as plain loops
//     counted.cc      one form for every loop whose iterations can be counted
//     temporaries.cc  perfect nests, and subscripts that name their arrays
//     placement.cc    which scalars the host may use
//     schedule.cc     which loops are parallel (scalars.cc, dependence.cc), and on which levels
//     split.cc        the launches, and the data construct around them
//
// The regions of a function take each step together, since liveness is worked out for the whole function.
#include "plugin/kernels/kernels.h"

#include "plugin/analysis/survey.h"
#include "plugin/data/bounds.h"
#include "plugin/data/implicit.h"
#include "plugin/data/indirect.h"
#include "plugin/kernels/nests.h"
#include "plugin/kernels/placement.h"
#include "plugin/kernels/schedule.h"
#include "plugin/kernels/split.h"
#include "plugin/model/report.h"
#include "plugin/read/array_syntax.h"
#include "plugin/read/counted.h"
#include "plugin/read/temporaries.h"
#include "plugin/read/tidy.h"

namespace gpuld {
namespace kernels {

namespace {

struct Found {
  Region region;
  std::vector<tree> around; // the clauses of the data constructs that it is in
};

} // namespace

static void find_constructs(tree code, const std::vector<tree> &around, std::vector<Found> &found) {
  each_node(&code, [&](tree *node) {
    if (TREE_CODE(*node) == OACC_DATA) {
      std::vector<tree> inner = around;
      inner.push_back(OMP_CLAUSES(*node));
      find_constructs(OMP_BODY(*node), inner, found);
      return false;
    }
    if (!is_compute_construct(*node))
      return true;
    found.emplace_back();
    found.back().region.construct = *node;
    found.back().around = around;
    return false;
  });
}

// gfortran leaves a `loop` construct with no location, unless it is part of a combined one.
static void locate_loops(tree construct) {
  any_node(construct, [](tree loop) {
    if (TREE_CODE(loop) == OACC_LOOP && !EXPR_HAS_LOCATION(loop))
      SET_EXPR_LOCATION(loop, EXPR_LOCATION(TREE_VEC_ELT(OMP_FOR_COND(loop), 0)));
    return false;
  });
}

static Liveness find_liveness(const std::vector<Found> &regions) {
  Variables changed;
  for (const Found &found : regions)
    for (tree scalar : Effects(found.region.scope).changed())
      changed.insert(scalar);
  return {DECL_SAVED_TREE(current_function_decl), changed};
}

static void refuse_unknown_clauses(const Region &region) {
  static const omp_clause_code known[] = {
      OMP_CLAUSE_MAP,         OMP_CLAUSE_DEFAULT,       OMP_CLAUSE_IF,
      OMP_CLAUSE_ASYNC,       OMP_CLAUSE_WAIT,          OMP_CLAUSE_NUM_GANGS,
      OMP_CLAUSE_NUM_WORKERS, OMP_CLAUSE_VECTOR_LENGTH, OMP_CLAUSE_COLLAPSE}; // gfortran repeats `collapse(1)` here
  for (tree clause = OMP_CLAUSES(region.construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (!std::count(std::begin(known), std::end(known), OMP_CLAUSE_CODE(clause)))
      sorry_at(region.location(), "gpuld does not support %qs on %<kernels%>",
               omp_clause_code_name[OMP_CLAUSE_CODE(clause)]);
}

static void prepare(Found &found) {
  Region &region = found.region;
  refuse_unknown_clauses(region);
  input_location = region.location();
  std::vector<tree> lists = found.around;
  lists.push_back(OMP_CLAUSES(region.construct));
  for (tree clauses : lists)
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (tree scalar = mapped_scalar(clause))
        region.resident.insert(scalar);
  tidy(region);
  if (lang_GNU_Fortran())
    simplify_array_syntax(region);
  count_plain_loops(region);
}

static void simplify(Region &region, const Liveness &liveness) {
  input_location = region.location();
  edit_lists(&region.scope, [&](Statements &list) {
    auto is_dead = [&](tree statement) {
      return region.exit_values.count(statement) && !liveness.is_live_after(statement, assigned_scalar(statement));
    };
    list.erase(std::remove_if(list.begin(), list.end(), is_dead), list.end());
  });
  remove_temporaries(&region.scope, Effects(region.scope).declared);
  if (lang_GNU_Fortran())
    index_masks(region);
  place_scalars(region);
}

static void split_regions(std::vector<Found> &regions) {
  for (Found &found : regions)
    prepare(found);
  Liveness liveness = find_liveness(regions);
  for (Found &found : regions)
    simplify(found.region, liveness);
  liveness = find_liveness(regions);
  for (Found &found : regions)
    schedule_loops(found.region, liveness);
  liveness = find_liveness(regions);

  std::map<tree, tree> replacements;
  for (Found &found : regions)
    replacements[found.region.construct] = split(found.region, liveness, found.around);
  each_node(&DECL_SAVED_TREE(current_function_decl), [&](tree *node) {
    bool replaced = replacements.count(*node);
    if (replaced)
      *node = replacements[*node];
    return !replaced;
  });
}

static void complete_clauses(const Found &found) {
  tree construct = found.region.construct;
  locate_loops(construct);
  drop_private_indices(construct);
  if (lang_GNU_Fortran())
    simplify_inquiries(&OMP_BODY(construct));
  if (TREE_CODE(construct) == OACC_KERNELS)
    return;
  report_construct(construct);
  if (TREE_CODE(construct) == OACC_PARALLEL) {
    add_implicit_reductions(construct);
    privatise_inner_totals(construct, found.around);
  }
  map_totals(construct, found.around);
}

static std::vector<Found> current_constructs() {
  std::vector<Found> constructs;
  find_constructs(DECL_SAVED_TREE(current_function_decl), {}, constructs);
  return constructs;
}

static void rewrite_current_function(const LoopTuning &tuning) {
  infer_sections();
  std::vector<Found> regions;
  for (Found &found : current_constructs()) {
    found.region.tuning = tuning;
    if (TREE_CODE(found.region.construct) == OACC_KERNELS)
      regions.push_back(found);
    else if (TREE_CODE(found.region.construct) == OACC_PARALLEL && tuning.flat_nests)
      flatten_nests(found.region.construct);
  }
  if (!regions.empty())
    split_regions(regions);
}

void rewrite_compute_constructs(const std::vector<tree> &functions, const LoopTuning &tuning) {
  tree outer = current_function_decl;
  location_t location = input_location;
  bool has_regions = false;
  for (tree function : functions) {
    current_function_decl = function;
    bind_indirect_scalars();
    for (const Found &found : current_constructs()) {
      complete_clauses(found);
      has_regions |= TREE_CODE(found.region.construct) == OACC_KERNELS;
    }
  }
  // Only now do the clauses of every queued construct name all the scalars that it leaves on the device.
  if (has_regions)
    take_survey();
  for (tree function : functions) {
    current_function_decl = function;
    rewrite_current_function(tuning);
  }
  current_function_decl = outer;
  input_location = location;
}

} // namespace kernels
} // namespace gpuld
