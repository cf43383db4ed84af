// OpenMP's target regions.
//
// GCC's OpenMP device code is a flavour of its own (-mgomp), in which an OpenMP thread is a whole warp, and which the
// plain code of OpenACC and CUDA cannot call. So a file with OpenMP device code is compiled twice. The first run makes
// the host object and streams the OpenMP flavour. The second streams the plain flavour, and its host code is dropped.
#ifndef GPULD_PLUGIN_OPENMP_OPENMP_H
#define GPULD_PLUGIN_OPENMP_OPENMP_H

#include "plugin/unit.h"

namespace gpuld {

inline bool is_openmp_target(gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_TARGET && !is_gimple_omp_oacc(statement);
}

// Whether the function belongs to an OpenMP runtime.
bool is_openmp_routine(tree function);

// On GENERIC: names the clauses of target constructs.
void note_openmp_clauses();

// Before omplower, after it, and before ssa: the steps that make a combined loop a flat kernel.
void choose_flat_regions();
void unlock_flat_regions();
void serialise_flat_teams();

// In SSA form: lets an `acc routine seq` that has loop directives be compiled in the OpenMP flavour.
void lower_sequential_routine();

// Just before GCC streams the device code: leaves out what is not of this run's flavour.
void stream_one_flavour();

// After streaming: lets the host's copies of regions keep track of their teams.
void follow_teams_on_host();

} // namespace gpuld

#endif
