// Device functions and variables with hidden visibility.
#ifndef GPULD_PLUGIN_HIDDEN_H
#define GPULD_PLUGIN_HIDDEN_H

namespace gpuld {

// Keeps them usable from the other files of their library.
void keep_hidden_definitions();

} // namespace gpuld

#endif
