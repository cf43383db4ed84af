// A `kernels` construct while it is being rewritten, and its counted loops.
//
// Every counted loop, with or without a directive, has this one form:
//
//     OACC_LOOP (counter = 0; counter < count; counter++) { index = first + counter * step; ... }
//
// Its body is a scope of its own, the count is never negative, and the index is a variable of that scope.
#ifndef GPULD_PLUGIN_MODEL_REGION_H
#define GPULD_PLUGIN_MODEL_REGION_H

#include "plugin/analysis/effects.h"
#include "plugin/kernels/kernels.h"

namespace gpuld {
namespace kernels {

using Reductions = std::map<tree, tree_code, ByAge>;

struct LoopFacts {
  // What the source says.
  bool directive = false;
  bool independent = false;
  bool sequential = false;
  bool array_syntax = false;
  unsigned named_levels = 0;     // of enum level
  tree sizes[GOMP_DIM_MAX] = {}; // the arguments of `gang`, `worker` and `vector`
  Reductions reductions;

  // What gpuld chose.
  unsigned levels = 0;
  size_t division_length = 0;        // how many statements at the start of the body find the merged loops' counters
  std::vector<location_t> collapsed; // the loops that were merged into this one
};

struct Region {
  LoopTuning tuning;
  tree construct;
  tree scope;         // its body
  Variables resident; // the scalars whose current value may be on the device
  Counts jumps;       // to each label
  std::vector<Access> stores;
  std::map<tree, LoopFacts> loops;
  std::map<tree, std::string> uncounted; // each LOOP_EXPR that is left, and why
  std::set<tree> exit_values;            // the assignments that give an index its value after its loop
  Variables temporary_arrays;            // pointers to those that gfortran allocates and frees

  location_t location() const { return EXPR_LOCATION(construct); }
  tree clause(omp_clause_code code) const { return omp_find_clause(OMP_CLAUSES(construct), code); }
  bool is_counted(tree statement) const { return loops.count(statement); }
};

tree new_loop(tree counter, tree count, tree body, location_t location);
tree counter_of(tree loop);
tree &count_of(tree loop);
tree &body_of(tree loop);
Statements statements_in(tree scope);
// Whether the expression has one value in all iterations. `body` are the effects of the loop's body.
bool is_invariant(tree loop, const Effects &body, tree expression);
// The count of a loop that is known to run: without its `max(..., 0)`.
tree positive_count(tree loop);
// The same loop with no construct, around another body.
tree plain_loop(tree loop, const Statements &body);

} // namespace kernels
} // namespace gpuld

#endif
