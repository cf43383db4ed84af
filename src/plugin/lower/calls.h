// The calls that directives make to the runtime.
#ifndef GPULD_PLUGIN_LOWER_CALLS_H
#define GPULD_PLUGIN_LOWER_CALLS_H

#include "plugin/model/unit.h"

namespace gpuld {

// Between ompexp and SSA: turns each GOACC_* call of the current function into its gpuld_acc_* call.
void redirect_calls();
// Whether it is the runtime's function for a directive.
bool starts_directive(tree callee);
// The site of such a call, or null.
Site *site_of_call(const gimple *statement);

} // namespace gpuld

#endif
