/* The files that the host linker opened, as it lists them itself. So -l, search paths and linker scripts are left to
 * the linker. An archive stands for all its members, taken or not. */
#ifndef GPULD_DRIVER_LINK_LINK_INPUTS_H
#define GPULD_DRIVER_LINK_LINK_INPUTS_H

#include "driver/link/device_symbols.h"
#include "tool/host_object.h"

enum input_kind { INPUT_OBJECT, INPUT_MEMBER, INPUT_LIBRARY };

struct input {
  enum input_kind kind;
  const char *name; /* the path, or ARCHIVE(MEMBER) */
  struct elf_file file;
  struct table *exports;          /* see input_defines */
  struct device_symbols *symbols; /* see input_symbols */
  bool loaded;                    /* a library that the output needs, directly or not */
};

struct inputs {
  VECTOR(struct input *) all; /* in the linker's order */
  struct table *paths;
};

/* Passes over a path that it has seen, and over what is neither ELF nor an archive. */
MUST_CHECK struct error *inputs_add(struct inputs *inputs, const char *path);
/* Makes inputs_add pass over a path. */
void inputs_ignore(struct inputs *inputs, const char *path);
/* Adds the paths in what the linker wrote for --dependency-file. */
MUST_CHECK struct error *inputs_add_listed(struct inputs *inputs, const char *dependency_file);
/* Adds the paths in what the linker printed for --trace, which it does even when the link fails. */
MUST_CHECK struct error *inputs_add_traced(struct inputs *inputs, struct view printed);
void inputs_mark_loaded(const struct inputs *inputs, const struct elf_file *output);
/* Refuses OpenACC and offload code from stock GCC. With no output to show what was taken, archives are left out. */
MUST_CHECK struct error *inputs_refuse_stock_code(const struct inputs *inputs, const struct elf_file *output);
struct error *inputs_explain_stock_code(struct error *error);
/* Refuses what a gpuld of another format built. */
MUST_CHECK struct error *inputs_check_formats(const struct inputs *inputs, bool with_members);

/* The input's definition of a global host symbol, or null. */
const struct host_definition *input_defines(struct input *input, const char *name);
MUST_CHECK struct error *input_symbols(struct input *input, const struct device_symbols **symbols);
/* Replaces an error from reading the output's device code with the same one from an input, which has its name. */
MUST_CHECK struct error *inputs_blame(const struct inputs *inputs, struct error *error);
/* Whether a library exports a device symbol, or an archive's member defines it. */
MUST_CHECK struct error *input_offers(struct input *input, const char *name, bool *offers);

#endif
