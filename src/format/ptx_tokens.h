/* The first half of ptx_parse. */
#ifndef GPULD_FORMAT_PTX_TOKENS_H
#define GPULD_FORMAT_PTX_TOKENS_H

#include "format/ptx.h"

MUST_CHECK struct error *ptx_tokenize(struct ptx_module *module);

#endif
