// What the C and C++ front ends say about directives.
#ifndef GPULD_PLUGIN_CXX_MESSAGES_H
#define GPULD_PLUGIN_CXX_MESSAGES_H

namespace gpuld {

// Before parsing: withdraws the errors that are needless, and gives others their fix.
void screen_cxx_messages();

} // namespace gpuld

#endif
