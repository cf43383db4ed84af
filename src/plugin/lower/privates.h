// Private arrays that GCC cannot give storage to.
#ifndef GPULD_PLUGIN_LOWER_PRIVATES_H
#define GPULD_PLUGIN_LOWER_PRIVATES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: for `parallel` and `serial` constructs. It may run again, for those that another step has made.
void place_private_arrays(tree function);
// After the last such call: for a function, and for the unit.
void refuse_unplaced_arrays(tree function);
void refuse_unplaced_sections();

} // namespace gpuld

#endif
