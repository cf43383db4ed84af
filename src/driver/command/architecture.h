/* The GPUs that -gpu= can name. PTX for one of them runs on every later one. */
#ifndef GPULD_DRIVER_COMMAND_ARCHITECTURE_H
#define GPULD_DRIVER_COMMAND_ARCHITECTURE_H

#include <stdbool.h>

enum { DEFAULT_SM = 75 };

struct architecture {
  unsigned sm;
  unsigned ptx_version; /* the oldest that has this GPU, from 7.0; 78 is 7.8 */
  int oldest_clang;     /* that knows it; an older one compiles for an earlier GPU */
};

/* Reads the "80" of cc80 or the "90a" of sm_90a. */
bool architecture_parse(const char *text, unsigned *sm);
/* Whether NVIDIA has made such a GPU. */
bool architecture_exists(unsigned sm);
/* The newest one whose code runs on that GPU, or else the oldest that gpuld supports. */
const struct architecture *architecture_for(unsigned sm);

#endif
