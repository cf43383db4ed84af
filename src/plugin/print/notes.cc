// The notes tell the compile step what the PTX cannot: see format/notes.h.
#include "plugin/print/writers.h"

#include "format/notes.h"
#include "plugin/model/unit.h"
#include "plugin/print/refusals.h"

namespace gpuld {

// A file name is only shown to people, and must not end its field or its line.
static std::string field_text(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char byte) { return ISCNTRL(byte); }, '?');
  return text;
}

void write_notes(const char *path) {
  Text all;
  for (const Site &site : unit.sites)
    all += site.is_printed ? NOTE_KERNEL "\t" + site.note + field_text(site.file) + "\n" : "";
  write_file(path, all + refusal_notes());
}

} // namespace gpuld
