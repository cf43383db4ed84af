// The attributes that stand for `routine` directives and for CUDA's qualifiers (format/hints.h).
#ifndef GPULD_PLUGIN_CXX_ROUTINES_H
#define GPULD_PLUGIN_CXX_ROUTINES_H

#include "plugin/model/unit.h"

namespace gpuld {

void register_attributes(void *, void *);

// `LEVEL:NAME`, from a Fortran directive about a procedure of another file.
void name_routine_level(const std::string &entry);

// Once the file is parsed: finds the functions that directives name.
void name_routines(const std::vector<tree> &functions);

// A C99 `inline` function has no definition of its own to call. Programs that give it none count on its being inlined.
void inline_bare_definition(tree function);

} // namespace gpuld

#endif
