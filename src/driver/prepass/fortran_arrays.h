/* Items of OpenACC's data clauses that gfortran refuses or crashes on, though it takes them in `associate`: a part of
 * each element of an array, as in `p%x` or `p(1:n)%x`, and a section of an allocatable or pointer `class` array. Each
 * gets an associate name. A whole `class` dummy gets subscripts.
 *
 * Only the declarations of this file say which names are arrays. The plugin explains the errors for any other. */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_ARRAYS_H
#define GPULD_DRIVER_PREPASS_FORTRAN_ARRAYS_H

#include "driver/prepass/directive.h"

/* A variable of derived type, or with no name the start of a procedure. */
struct declared_name {
  const char *name;
  size_t rank;
  bool is_class, is_dummy;
  bool is_doubtful; /* it is a host's or a block's, so the name may mean a scalar here */
};

struct arrays {
  VECTOR(struct declared_name) names;
  bool is_in_type, has_block;
};

/* Takes a statement's code_plain. */
void arrays_add_statement(struct arrays *arrays, const char *plain, bool starts_procedure);

/* What a directive needs around it. */
struct named_items {
  struct words names; /* the list for an `associate` around a standalone directive */
  struct words hints; /* or the statements to put before a construct */
};

struct named_items arrays_name_items(const struct arrays *arrays, struct directive *directive);

#endif
