// A kernel's argument block: one slot per item, then the inline items (format/records.h).
#ifndef GPULD_PLUGIN_DEVICE_ARGUMENTS_H
#define GPULD_PLUGIN_DEVICE_ARGUMENTS_H

#include "plugin/device/code.h"

namespace gpuld {

// The item whose slot this statement of a kernel loads, or -1.
int loaded_slot(const Code &code, const gimple *statement);

// Makes `present(x)` false in the kernel for an absent Fortran scalar. It adds statements.
void keep_absent_arguments_absent(const Code &code, const Site &site);

// Moves into the block each item that the kernel only reads, and sets the site's offsets and block size.
void pass_arguments_by_value(const Code &code, Site &site);

} // namespace gpuld

#endif
