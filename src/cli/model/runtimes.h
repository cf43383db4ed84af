/* Tells OpenMP and OpenACC runtimes apart by what they define, since their file names are often borrowed or mangled. */
#ifndef GPULD_CLI_MODEL_RUNTIMES_H
#define GPULD_CLI_MODEL_RUNTIMES_H

#include "cli/model/binary.h"

enum runtime_family { RUNTIME_NONE, RUNTIME_GNU, RUNTIME_LLVM, RUNTIME_NVIDIA, RUNTIME_OTHER };

enum runtime_family runtime_family_of(const struct binary *binary);
/* Such as "LLVM's or Intel's OpenMP runtime". */
const char *runtime_describe(const struct binary *binary);
/* Whether a libgomp was built to load device plugins. Those that wheels bundle were not. */
bool libgomp_can_offload(const struct binary *binary);
/* Whether it is the name of a routine of OpenMP or OpenACC, or of an entry point that compilers call for them. */
bool is_runtime_call(const char *name);

#define LIBGOMP_PLUGIN "libgomp-plugin-nvptx.so.1"
#define GCC_REGION_CALLS "GOACC_parallel_keyed GOACC_parallel GOMP_target_ext GOMP_target"

#endif
