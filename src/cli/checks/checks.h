/* The checks of `gpuld doctor`, a file for each subject. They judge a loaded model, and print nothing. */
#ifndef GPULD_CLI_CHECKS_CHECKS_H
#define GPULD_CLI_CHECKS_CHECKS_H

#include "cli/input/gpu.h"
#include "cli/report/findings.h"

struct examination {
  struct process *process;
  const struct gpus *gpus;
  struct findings *findings;
};

/* Will ld.so load it? Missing libraries, versions and symbols, and text relocations. */
void check_loading(const struct examination *exam, struct module *module);
/* Do its OpenMP and OpenACC calls reach the runtime that it was built for? */
void check_runtime_calls(const struct examination *exam, struct module *module);
/* Do the regions from GCC or Clang have device code that matches them? */
void check_regions(const struct examination *exam, struct module *module);
/* Do its CUDA objects clash with another library's? */
void check_cuda(const struct examination *exam, struct module *module);
/* Has it code for the GPU and the driver? */
void check_architecture(const struct examination *exam, struct module *module);

/* These look at the whole process. */
void check_device_symbols(const struct examination *exam);
void check_gpuld_copies(const struct examination *exam);
void check_cudart_copies(const struct examination *exam);

#endif
