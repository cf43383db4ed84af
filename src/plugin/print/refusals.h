// Errors that are due only if clang cannot prove their code dead. Each is a symbol that nothing defines, and a note
// (format/notes.h).
#ifndef GPULD_PLUGIN_PRINT_REFUSALS_H
#define GPULD_PLUGIN_PRINT_REFUSALS_H

#include "plugin/print/text.h"

namespace gpuld {

// A place in device code.
struct Use {
  tree function;
  location_t location;
};

// Remembers the first way that leads to a function, for messages.
void note_caller(tree function, Use use);
Text display_name(tree declaration);

void refuse_symbol(const Text &symbol, Use use, const Text &message, const Text &fix);
// Returns the name of a new `void ()`.
Text refusal(Use use, const Text &message, const Text &fix);

Text refusal_declarations();
const Text &refusal_notes();

} // namespace gpuld

#endif
