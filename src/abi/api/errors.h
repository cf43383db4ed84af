/* A gpuld_error is a `struct error` under a public name. */
#ifndef GPULD_ABI_API_ERRORS_H
#define GPULD_ABI_API_ERRORS_H

#include "base/error.h"
#include "gpuld.h"

static inline gpuld_error *public_error(struct error *error) {
  return (gpuld_error *)error;
}

#endif
