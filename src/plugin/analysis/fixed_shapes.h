// Fortran arrays of constant shape, whose subscripts gfortran has multiplied out to one.
#ifndef GPULD_PLUGIN_ANALYSIS_FIXED_SHAPES_H
#define GPULD_PLUGIN_ANALYSIS_FIXED_SHAPES_H

#include "plugin/analysis/polynomial.h"

namespace gpuld {

// Those of the leading dimensions, as far as they are constant.
std::vector<int64_t> constant_strides(tree array);

// The subscripts of an ARRAY_REF as the source has them, or none if they cannot be told apart.
std::vector<Polynomial> source_subscripts(Factors &factors, tree element);

} // namespace gpuld

#endif
