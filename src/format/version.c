#include "format/version.h"

#include "format/records.h"

struct error *version_check(const char *subject, uint32_t format) {
  if (format == GPULD_FORMAT)
    return NULL;
  struct error *error =
      error_new(ERROR_UNSUPPORTED, "%s has format %u, and this gpuld reads format %d", subject, format, GPULD_FORMAT);
  return error_note(error, "fix", "%s",
                    format > GPULD_FORMAT ? "upgrade gpuld" : "rebuild it from its sources with this gpuld");
}

static bool imports_entry(const struct elf_file *file) {
  struct elf_table table = elf_find_table(file, SHT_DYNSYM);
  struct elf_symbol symbol;
  for (size_t i = 0; elf_symbol_at(file, &table, i, &symbol); i++)
    if (!elf_symbol_is_defined(&symbol) && view_is(symbol.name, GPULD_ENTRY))
      return true;
  return false;
}

struct error *version_check_library(const char *subject, const struct elf_file *file) {
  struct elf_section section;
  uint32_t format = 1; /* which has no such section */
  if (!imports_entry(file))
    return NULL;
  if (elf_find_section(file, LIBRARY_SECTION, &section) && !view_read(section.bytes, 0, &format, sizeof format))
    return error_new(ERROR_MALFORMED, "%s has a damaged library record", subject);
  return version_check(subject, format);
}
