#ifndef GPULD_PLUGIN_PIPELINE_H
#define GPULD_PLUGIN_PIPELINE_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// The files of format/notes.h. Either may be null.
struct Outputs {
  const char *notes, *text;
  int gate; // a pipe that gets a byte once the text is whole (driver/compile/head_start.h), or 0
};
extern Outputs outputs;

// When the source is parsed, and nothing is gimplified.
void run_tree_steps();
void install_steps(const char *plugin);
// Comes before those, or alone in a source with no device code.
void install_logical_step(const char *plugin);

} // namespace gpuld

#endif
