// -Minfo=accel: what becomes of each construct and loop, in the layout of NVIDIA's compilers.
#ifndef GPULD_PLUGIN_MODEL_REPORT_H
#define GPULD_PLUGIN_MODEL_REPORT_H

#include "plugin/gcc/trees.h"

namespace gpuld {
namespace kernels {

void enable_report();

// On GENERIC. `kernel` is the location of a launch.
void report_parallel_loop(location_t loop);
void report_serial_loop(location_t loop, const std::string &reason);
void report_serial_launch(location_t kernel);
void report_schedule(location_t kernel, location_t loop, unsigned levels);
// `depth` loops have become one. `inner` are those that had a line of their own.
void report_collapse(location_t kernel, location_t loop, size_t depth, const std::vector<location_t> &inner);
void report_reduction(location_t kernel, tree scalar, tree_code code, bool implicit);
// Says that a construct is part of the `kernels` region at `region`.
void note_launch(tree construct, location_t region);
// The loops with no directive, and the reductions, of a construct that the user wrote.
void report_construct(tree construct);

// Before omplower: the data that each construct of the current function moves.
void report_data();
// In SSA form: the levels of the loops of the current function, if it is a `parallel` or `serial` construct or a
// routine.
void report_levels();
void print_report();

} // namespace kernels
} // namespace gpuld

#endif
