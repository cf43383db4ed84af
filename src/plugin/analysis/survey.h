// What the code outside the regions says about variables.
#ifndef GPULD_PLUGIN_ANALYSIS_SURVEY_H
#define GPULD_PLUGIN_ANALYSIS_SURVEY_H

#include "plugin/gcc/trees.h"

namespace gpuld {

struct Survey {
  Variables escaped;            // code that gpuld cannot see may use them
  Variables passed;             // a procedure gets their address, and might map them
  Variables mapped;             // a standalone directive, an API call or queued work may leave a device copy
  Variables assigned;           // pointers that their function assigns to
  Variables allocations;        // pointers that only ever hold memory allocated for them
  Variables set_outside_loops;  // given a value anywhere but in an `acc loop`
  Variables written_in_regions; // pointers that `kernels` assigns to
  Variables cray_pointers;      // integers that a construct uses as addresses
};

extern Survey survey;

// Reads every function of the unit.
void take_survey();

// Whether only the current function can see the scalar.
bool is_local(tree scalar);

// The scalar whose value this clause maps, or null.
tree mapped_scalar(tree clause);

} // namespace gpuld

#endif
