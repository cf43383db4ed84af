//     placement.cc    which scalars the host may use
//     rows.cc         a second form of each serial loop whose launches may be too small to pay
//     outer.cc        which loops are launched
//     split.cc        the launches, and the data construct around them
#include "plugin/kernels/kernels.h"

#include "plugin/kernels/outer.h"
#include "plugin/kernels/placement.h"
#include "plugin/kernels/rows.h"
#include "plugin/kernels/split.h"
#include "plugin/read/read.h"

namespace gpuld {

static void refuse_unknown_clauses(const Construct &region) {
  static const omp_clause_code known[] = {
      OMP_CLAUSE_MAP,         OMP_CLAUSE_DEFAULT,       OMP_CLAUSE_IF,
      OMP_CLAUSE_ASYNC,       OMP_CLAUSE_WAIT,          OMP_CLAUSE_NUM_GANGS,
      OMP_CLAUSE_NUM_WORKERS, OMP_CLAUSE_VECTOR_LENGTH, OMP_CLAUSE_COLLAPSE}; // gfortran repeats `collapse(1)` here
  for (tree clause = OMP_CLAUSES(region.node); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (!std::count(std::begin(known), std::end(known), OMP_CLAUSE_CODE(clause)))
      sorry_at(region.location(), "gpuld does not support %qs on %<kernels%>",
               omp_clause_code_name[OMP_CLAUSE_CODE(clause)]);
}

template <typename Visitor> static void each_region(Visitor visit) {
  for (Construct &region : constructs) {
    input_location = region.location();
    if (region.kind == Construct::KERNELS)
      visit(region);
  }
}

void schedule_regions() {
  each_region(refuse_unknown_clauses);
  each_region(place_scalars);
  Liveness liveness = liveness_around_kernels();
  bool has_changed = false;
  each_region([&](Construct &region) { has_changed |= offer_single_launches(region, liveness); });
  if (has_changed)
    liveness = liveness_around_kernels();
  each_region([&](Construct &region) { schedule_outer_loops(region, liveness); });
}

void split_regions() {
  Liveness liveness = liveness_around_kernels();
  std::map<tree, tree> replacements;
  std::vector<Construct> remaining;
  for (Construct &construct : constructs) {
    input_location = construct.location();
    if (construct.kind == Construct::KERNELS)
      replacements[construct.node] = split(construct, liveness, remaining);
    else
      remaining.push_back(std::move(construct));
  }
  constructs = std::move(remaining);
  if (!replacements.empty())
    replace_nodes(&DECL_SAVED_TREE(current_function_decl), replacements);
}

} // namespace gpuld
