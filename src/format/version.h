/* Only files of this gpuld's own format are read (docs/compatibility.md). */
#ifndef GPULD_FORMAT_VERSION_H
#define GPULD_FORMAT_VERSION_H

#include "format/elf.h"

/* `subject` names what has that format, in the error. */
MUST_CHECK struct error *version_check(const char *subject, uint32_t format);
/* For any shared library. One that no gpuld linked passes. */
MUST_CHECK struct error *version_check_library(const char *subject, const struct elf_file *file);

#endif
