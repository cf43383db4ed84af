/* Fortran's two source forms, as gfortran reads them. */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_FORM_H
#define GPULD_DRIVER_PREPASS_FORTRAN_FORM_H

#include "driver/prepass/scan.h"

enum line_kind { LINE_COMMENT, LINE_CODE, LINE_OPENACC, LINE_OPENMP, LINE_MISPLACED_OPENACC };

struct fortran_line {
  enum line_kind kind;
  const char *text; /* with no sentinel, label field, comment or continuation marks */
  bool continues;   /* the line before it, in fixed form */
  bool continued;   /* by the next line, in free form */
};

/* `quote` is the character that opened a string which is still open, or 0; it is updated. */
struct fortran_line fortran_line_read(const struct fortran_source *source, struct view line, char *quote);
/* Writes a statement or a directive on as many lines as it needs, each after `marker`. */
void fortran_line_write(const struct fortran_source *source, enum line_kind kind, const char *text, const char *marker,
                        struct buffer *output);

#endif
