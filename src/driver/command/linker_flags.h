/* The flags for the host linker that device symbols obey as well. */
#ifndef GPULD_DRIVER_COMMAND_LINKER_FLAGS_H
#define GPULD_DRIVER_COMMAND_LINKER_FLAGS_H

#include "driver/command/options.h"

/* A flag's value, and the word that ends with it. */
struct linker_value {
  struct operand *word;
  const char *text;
};

struct linker_flags {
  bool shared, relocatable;
  bool no_undefined;
  bool binds_functions, binds_variables; /* to the library's own definitions */
  bool dynamic_list;
  bool writes_output_name; /* into another file, so the last link cannot be made under a temporary name */
  VECTOR(struct linker_value) version_scripts;
};

struct linker_flags linker_flags_read(const struct options *options);

#endif
