// What the plugin writes at the end of the unit.
#ifndef GPULD_PLUGIN_PRINT_WRITERS_H
#define GPULD_PLUGIN_PRINT_WRITERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Returns CUDA C for the file's device code, or nothing if it has none, and completes the sites of its kernels.
std::string print_device_code();
void write_file(const char *path, const std::string &contents);

// Appends the records of format/records.h to GCC's assembler output.
void write_records();

// Writes the file of format/notes.h.
void write_notes(const char *path);

} // namespace gpuld

#endif
