// Removes the variables that the front end and the counting of loops made up.
#ifndef GPULD_PLUGIN_READ_TEMPORARIES_H
#define GPULD_PLUGIN_READ_TEMPORARIES_H

#include "plugin/analysis/effects.h"

namespace gpuld {

// Puts the value of each temporary where it is used, so that nests become perfect and subscripts name their arrays.
// `code` is a tidy scope, and `locals` are the variables that nothing outside it uses. In a scratch copy, which never
// runs, a value is repeated whatever it costs.
void remove_temporaries(tree *code, const Variables &locals, bool is_scratch = false);

// A narrow index stays, since a serial loop is best compiled by stepping it.
void keep_variable(tree variable);

} // namespace gpuld

#endif
