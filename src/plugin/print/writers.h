// What the plugin writes at the end of the unit.
#ifndef GPULD_PLUGIN_PRINT_WRITERS_H
#define GPULD_PLUGIN_PRINT_WRITERS_H

namespace gpuld {

// Appends the records of format/records.h to GCC's assembler output.
void write_records();

// Writes the file of format/notes.h.
void write_notes(const char *path);

} // namespace gpuld

#endif
