// Which of OpenMP's target regions are only nests of loops.
#ifndef GPULD_PLUGIN_READ_OPENMP_NESTS_H
#define GPULD_PLUGIN_READ_OPENMP_NESTS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// Whether no program could tell the region's teams and threads from any others that ran the same iterations.
bool is_nest_of_loops(tree target);
// Whether a function's only OpenMP constructs are `simd` loops of that kind, and atomics.
bool has_only_simd_loops(tree function);

bool is_openmp_loop(tree node);
// Whether the loop construct leaves its loop to one inside it, as `distribute` does in `distribute parallel for`.
inline bool is_outer_part(tree node) {
  return is_openmp_loop(node) && !OMP_FOR_INIT(node);
}
// Whether the clause only restates that the loop's index is its own.
bool names_index(tree clause, tree loop);
// The outermost constructs in the code, if all else there just sets scalars that nothing outside can see.
bool only_prepares(tree code, Statements *inside);

// On GENERIC, for the regions that are no nests because a callee has a `loop`.
void keep_teams_loops_to_one_thread(tree function);

} // namespace gpuld

#endif
