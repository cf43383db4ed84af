/* What the injected runtime adds to the real one. */
#ifndef GPULD_TESTS_WRAPS_H
#define GPULD_TESTS_WRAPS_H

#include <stdbool.h>

/* `kind` is "memory", "files" or "loader". The call fails when the answer is true, unless it is the loader's. */
void gpuld_injection_ask(bool (*should_fail)(const char *kind, const char *function));
/* How many blocks of host memory the runtime holds. */
long gpuld_injection_blocks(void);

#endif
