/* Fortran's two source forms, as gfortran reads them. */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_FORM_H
#define GPULD_DRIVER_PREPASS_FORTRAN_FORM_H

#include "driver/prepass/lines.h"
#include "driver/prepass/scan.h"

enum line_kind { LINE_COMMENT, LINE_CODE, LINE_OPENACC, LINE_OPENMP, LINE_MISPLACED_OPENACC, LINE_CUDA };

struct fortran_line {
  enum line_kind kind;
  const char *text; /* with no sentinel, label field, comment or continuation marks */
  bool continues;   /* the line before it, in fixed form */
  bool continued;   /* by the next line, in free form */
  size_t column;    /* where `text` starts in the line */
};

/* `quote` is the character that opened a string which is still open, or 0; it is updated. */
struct fortran_line fortran_line_read(const struct fortran_source *source, struct view line, char *quote);
/* The line with blanks in place of its `!@acc` or `!@cuf`, if that makes it code. Otherwise null. */
const char *fortran_line_enable(const struct fortran_source *source, struct view line);
/* Writes a statement or a directive on as many lines as it needs, each after `marker`. */
void fortran_line_write(const struct fortran_source *source, enum line_kind kind, const char *text, const char *marker,
                        struct buffer *output);

void fortran_code_write(const struct fortran_source *source, struct code code, const char *marker,
                        struct buffer *output);
/* The statements of the line of code at `*lines` and of its continuations, at the last of which `*lines` is left. */
struct codes fortran_codes_read(const struct fortran_source *source, struct lines *lines);

#endif
