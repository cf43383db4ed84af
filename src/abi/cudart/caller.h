/* A call from a cudart wrap (format/cuda_calls.h). It goes to CUDA's current device, which need not be OpenACC's. */
#ifndef GPULD_ABI_CUDART_CALLER_H
#define GPULD_ABI_CUDART_CALLER_H

#include "format/cuda_calls.h"
#include "runtime/call.h"
#include "runtime/cuda_symbols.h"

/* `symbol` is only for messages. */
MUST_CHECK struct error *cuda_call_begin(struct call *call, const struct cuda_caller *caller,
                                         const struct cuda_symbol *symbol);
/* Prints the error, if any, and then is false. */
bool cuda_call_end(struct call *call, struct error *error);

/* Serves the library that has the symbol's device code, and finds it there. */
MUST_CHECK struct error *cuda_call_serve(struct call *call, const struct cuda_symbol *symbol,
                                         const struct symbol **on_device);
struct linker *cuda_call_linker(const struct call *call);

/* Points the managed shadows of a library at their homes. */
MUST_CHECK struct error *cuda_call_place_managed(struct call *call, struct loaded *loaded);

#endif
