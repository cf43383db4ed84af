/* What Fortran's statements say that gfortran would refuse for the wrong reason.
 *
 * A statement is known by its outline: its text in lower case, with no label, blanks or strings, and with nothing that
 * is more than one parenthesis deep. */
#ifndef GPULD_DRIVER_PREPASS_STATEMENTS_H
#define GPULD_DRIVER_PREPASS_STATEMENTS_H

#include "tool/pool.h"

struct statement {
  VECTOR(char) outline; /* so far */
  unsigned depth;
  char quote;
};

/* Adds a line of code, which may hold several statements, and refuses CUDA Fortran. */
MUST_CHECK struct error *statement_add_line(struct statement *statement, const char *text);

MUST_CHECK struct error *cuda_fortran_refuse(const char *feature);

#endif
