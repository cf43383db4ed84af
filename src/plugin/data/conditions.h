// A directive whose `if` is false evaluates no operand of a data clause, so the clause can guard a null pointer.
#ifndef GPULD_PLUGIN_DATA_CONDITIONS_H
#define GPULD_PLUGIN_DATA_CONDITIONS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// On GENERIC.
void test_conditions_first(tree function);
// OpenACC's `data` comes earlier, while one may still stand for a `host_data` with members.
void test_data_conditions_first(tree function);
// Compute constructs come later, once the sections have been read.
void test_region_conditions_first(tree function);
// Runs `check(directive, before)`, unless that is null, ahead of the statements that prepare a directive's clauses, and
// only if its condition holds.
void check_operands_first(tree function, tree (*check)(tree, const Statements &));
// Before omplower.
void skip_loads_of_operands();

} // namespace gpuld

#endif
