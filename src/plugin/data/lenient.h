// Data clauses that the standard forbids and nvfortran takes. The steps are on GENERIC.
#ifndef GPULD_PLUGIN_DATA_LENIENT_H
#define GPULD_PLUGIN_DATA_LENIENT_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Whether gfortran's message refuses a named constant in a clause. Nothing else tells such a scalar from a variable.
bool is_about_constant(const char *format, va_list *arguments);

// Device code has its own copy of a named constant. A clause may still put an array there, but never copies one back.
void spare_constants(tree function);

// A construct may mention a local pointer that is never set, in code that never runs. It starts null, and maps nothing.
void nullify_pointers(tree function);

// A routine has only the device's data, so a data construct in it is just its body.
void drop_data_in_routine(tree function);

} // namespace gpuld

#endif
