/* What device code defines and needs. This is all that the link step knows of it, so another kind of device code needs
 * only another reader in device_symbols_read. */
#ifndef GPULD_DRIVER_LINK_DEVICE_SYMBOLS_H
#define GPULD_DRIVER_LINK_DEVICE_SYMBOLS_H

#include "format/elf.h"
#include "format/manifest.h"
#include "tool/pool.h"

struct device_symbol {
  const char *name;
  bool defined; /* or else only needed */
  bool is_variable, is_kernel;
  bool is_function_static; /* of an inline function or a template, of which C++ promises one in the process */
  bool from_cuda;          /* nvcc compiled its definition, or else a use */
  bool is_private;         /* defined only by NVIDIA's device runtime, of which each library has its own */
  struct words users;      /* the sources that need it */
};

/* Local names and gpuld's own kernels are left out: nothing links to them. */
struct device_symbols {
  VECTOR(struct device_symbol *) all;
  struct table *by_name;
  size_t object_count; /* of the manifest */
};

/* Whether a host object, library or program carries device code. */
bool device_symbols_present(const struct elf_file *file);
/* Adds the symbols of all the device code that it carries. */
MUST_CHECK struct error *device_symbols_read(const struct elf_file *file, struct device_symbols *symbols);

/* Notes a need that only host code has. */
void device_symbols_need(struct device_symbols *symbols, const struct device_symbol *like, const char *source);

/* Null when the code neither defines nor needs it. */
const struct device_symbol *device_symbols_find(const struct device_symbols *symbols, const char *name);
bool device_symbols_define(const struct device_symbols *symbols, const char *name);
/* Whether the symbol has to come from other code: it is not defined here, and the GPU's driver does not supply it. */
bool device_symbol_is_missing(const struct device_symbol *symbol);

#endif
