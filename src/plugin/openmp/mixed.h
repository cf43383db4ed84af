// OpenACC's directives inside the host's OpenMP constructs, and those inside an OpenACC data construct.
//
// omplower refuses to see one model inside the other. So it first runs on each OpenACC directive alone. What is left of
// that directive uses no variable of the program, and is hidden while omplower runs on the function.
#ifndef GPULD_PLUGIN_OPENMP_MIXED_H
#define GPULD_PLUGIN_OPENMP_MIXED_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// These two bracket omplower, with nothing else between them.
void lower_openacc_apart();
void restore_openacc();

extern const ggc_root_tab mixed_roots[];

// On GENERIC.
void share_scalars_across_models(tree function);

} // namespace gpuld

#endif
