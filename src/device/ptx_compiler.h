/* NVIDIA's compiler of PTX, apart from its linker. Given a whole program it inlines more and needs fewer registers than
 * the linker's relocatable code does. It needs no context and no lock, so several threads may run it at once. */
#ifndef GPULD_DEVICE_PTX_COMPILER_H
#define GPULD_DEVICE_PTX_COMPILER_H

#include "base/buffer.h"

struct ptx_job {
  struct view text; /* followed by a zero byte */
  unsigned sm;
  bool only_this_gpu, line_info, is_relocatable, streams;
};

/* False when the driver has none. Until it has been true once it calls dlopen, so hold no lock. */
bool ptx_compiler_open(void);
/* The driver's, once it is open. PTX that is newer than the driver is ERROR_NO_CODE. */
MUST_CHECK struct error *ptx_compile(const struct ptx_job *job, struct buffer *cubin);
/* The toolkit's. Finding it takes the loader's lock, which the second does not need. */
MUST_CHECK struct error *ptxas_compile(const struct ptx_job *job, struct buffer *cubin);
MUST_CHECK struct error *ptxas_run(const char *path, const struct ptx_job *job, struct buffer *cubin);

#endif
