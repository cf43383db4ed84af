/* The fuzz targets. Each reads any bytes at all, and aborts when a reader breaks a promise made in its header. */
#ifndef GPULD_TESTS_FUZZ_H
#define GPULD_TESTS_FUZZ_H

#include "link/library.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_elf(struct view input);
void fuzz_fatbin(struct view input);
void fuzz_manifest(struct view input);
void fuzz_prepass(struct view input);
void fuzz_ptx(struct view input);

#define REQUIRE(condition) require(condition, #condition)
void require(bool holds, const char *condition);
/* Frees the error. */
bool succeeds(struct error *error);
/* Has the sanitizer check every byte; and that a zero follows them. */
void touch(struct view bytes);
void touch_text(struct view text);

/* Does what the runtime does with a library, up to the GPU's compiler. */
void link_library(struct library_code code);

#endif
