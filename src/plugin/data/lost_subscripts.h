// gfortran drops the statements that compute a subscript before a `%` in a clause, as for `p(maxval(k))%x`.
#ifndef GPULD_PLUGIN_DATA_LOST_SUBSCRIPTS_H
#define GPULD_PLUGIN_DATA_LOST_SUBSCRIPTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Before any other step.
void refuse_lost_subscripts(tree function);

} // namespace gpuld

#endif
