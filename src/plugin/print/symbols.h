// The functions and variables that printed text names. Asking for one puts its definition, if this file has that, on
// the list of what is to be printed.
#ifndef GPULD_PLUGIN_PRINT_SYMBOLS_H
#define GPULD_PLUGIN_PRINT_SYMBOLS_H

#include "plugin/print/refusals.h"

namespace gpuld {

// nvcc's convention. The hidden parameters come first, in the order of these flags, and variable arguments last, as one
// pointer.
struct Signature {
  bool has_group = false, has_result = false, has_chain = false, is_variadic = false;
  Text result;
  std::vector<Text> parameters;

  std::vector<Text> all_parameters() const;
  bool fits(const Signature &call) const;
};

Signature signature_of(const gcall *call);

struct Symbol {
  Text name;
  Signature signature;
  Text start; // of its definition
};

// `call` is null if only its address is wanted.
const Symbol &function_symbol(tree function, const gcall *call, Use use);
const Symbol &library_symbol(const Text &name, const Signature &signature, Use use);
// What other files and pointers call.
const Symbol &entry_symbol(tree function, Use use);
Text function_address(tree function, Use use);
// Whether a directive has put it on the device.
bool is_for_device(tree declaration);
// The next definition that has been asked for, or null.
tree next_function();
Text function_declarations();
// The bodies of aliases and thunks.
const Text &forwarding_functions();

// Of a variable, or of a constant of any kind. `is_only_read` allows a copy.
Text global_address(tree object, Use use, bool is_only_read = false);
// A type's table gets only the entries that these two may use.
void note_virtual_call(tree reference);
void note_field(tree reference);
// Lays out the values of the variables, which may ask for more. Returns whether it did anything.
bool finish_variables();
Text variable_definitions();

} // namespace gpuld

#endif
