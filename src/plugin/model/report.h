// -Minfo=accel: what becomes of each construct and loop, in the layout of NVIDIA's compilers.
#ifndef GPULD_PLUGIN_MODEL_REPORT_H
#define GPULD_PLUGIN_MODEL_REPORT_H

#include "plugin/model/construct.h"

namespace gpuld {

void enable_report();

// On GENERIC. `kernel` is the location of a launch.
void report_parallel_loop(location_t loop);
void report_serial_loop(location_t loop, const std::string &reason);
void report_serial_launch(location_t kernel);
// `collapsed` are the loops that were merged into this one.
void report_schedule(location_t kernel, location_t loop, unsigned levels, const std::vector<location_t> &collapsed);
void report_members(location_t directive, const std::string &variable);
void report_note(location_t kernel, const std::string &text);
void report_reduction(location_t kernel, tree scalar, tree_code code, bool implicit);
// Says that a construct is part of the `kernels` region at `region`.
void note_launch(tree construct, location_t region);
void report_construct(const Construct &construct);

// Before omplower: the data that each construct of the current function moves.
void report_data();
void print_report();

} // namespace gpuld

#endif
