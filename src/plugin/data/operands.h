// Keeps the operands of data clauses from faulting under a false condition.
#ifndef GPULD_PLUGIN_DATA_OPERANDS_H
#define GPULD_PLUGIN_DATA_OPERANDS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// On GENERIC, for a compute construct's map clauses and the statements that prepare them.
bool operands_can_fault(const Statements &items, const Statements &before);
// The condition is a variable, of a scope around the construct.
void guard_operands(const Statements &items, Statements &before, tree condition);
// Before omplower, for the constructs so guarded.
void skip_loads_of_addresses();

// Makes the construct's loads of pointers into statements before it.
void load_pointers_first(gimple_stmt_iterator *at);
// If the statement is a load, it reads zeros unless the condition holds.
void skip_load(gimple_stmt_iterator *at, tree condition);

} // namespace gpuld

#endif
