/* What a running process has loaded, from /proc. The process is never stopped, and its memory is never read. */
#ifndef GPULD_CLI_MODEL_RUNNING_H
#define GPULD_CLI_MODEL_RUNNING_H

#include "tool/pool.h"

struct running {
  const char *program;                /* null when its file is gone */
  struct words files;                 /* by falling address, which is the order of loading unless a gap was reused */
  struct words lost;                  /* a line for each file that is gone */
  const char *library_path, *preload; /* as the process started with them, or null */
};

MUST_CHECK struct error *running_read(unsigned pid, struct running *running);

#endif
