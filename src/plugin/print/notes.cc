// The notes tell the compile step what the PTX cannot: see format/notes.h.
#include "plugin/print/writers.h"

#include "plugin/model/unit.h"

namespace gpuld {

// A file name is only shown to people, and must not end its field or its line.
static std::string field_text(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char byte) { return ISCNTRL(byte); }, '?');
  return text;
}

static void write_flavours(FILE *file) {
  if (unit.is_openmp)
    fputs(unit.needs_twin ? "flavour\topenmp\nflavour\ttwin\n" : "flavour\topenmp\n", file);
  for (const Site &site : unit.sites) {
    if (!(unit.is_openmp || unit.is_twin) || !unit.streamed_kernels.count(site.kernel))
      continue;
    if (site.flat)
      fprintf(file, "flat\t%s\n", ptx_name(site.kernel).c_str());
    fprintf(file, "layout\t%s", ptx_name(site.kernel).c_str());
    for (const Item &item : site.items)
      fprintf(file, "\t%u", item.inline_offset);
    fputc('\n', file);
  }
}

void write_notes(const char *path) {
  FILE *file = fopen(path, "w");
  if (!file)
    fatal_error(UNKNOWN_LOCATION, "gpuld cannot create %qs: %m", path);
  for (const Site &site : unit.sites)
    if (unit.streamed_kernels.count(site.kernel))
      fprintf(file, "kernel\t%s\t%u\t%u\t%u\t%s\n", ptx_name(site.kernel).c_str(), site.block_size, site.note_flags,
              site.line, field_text(site.file).c_str());
  for (const Variable &variable : unit.variables)
    fprintf(file, "variable\t%s\n", ptx_name(variable.declaration).c_str());
  write_flavours(file);
  bool failed = ferror(file);
  if (fclose(file) != 0 || failed)
    fatal_error(UNKNOWN_LOCATION, "gpuld cannot write %qs: %m", path);
}

} // namespace gpuld
