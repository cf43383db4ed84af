/* Where nvfortran takes a directive in a procedure, and gfortran does not.
 *
 * `routine(name)` may stand anywhere. In the procedure itself it loses the name. Any call may be to a `seq` routine, so
 * elsewhere such a directive only matters to a definition, and moves there. One of another level goes to the plugin,
 * since gfortran wants the name declared before it; but not from a module's declarations, which its users must see.
 *
 * A pure procedure may have any directive. One that launches or moves anything loses `pure`. Any other stays pure for
 * its callers, runs on one thread, and so needs none of its directives. */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_ROUTINES_H
#define GPULD_DRIVER_PREPASS_FORTRAN_ROUTINES_H

#include "driver/prepass/directive.h"

struct routines {
  const char *heading; /* of the current procedure, from its name on; or null */
  const char *scope;   /* the same, or the current module's name; null in a main program */
  struct words named;
  struct words levels;        /* each is LEVEL:NAME */
  bool is_in_module;          /* among its declarations */
  bool is_pure, is_host_pure; /* the second is of the procedure that has the open interface blocks */
  unsigned interfaces;
};

/* Returns a warning, or null. */
const char *routines_mend_directive(struct routines *routines, struct directive *directive);
/* Takes a statement's code_plain, and returns whether it starts a procedure. */
bool routines_add_statement(struct routines *routines, const char *plain);
/* For the procedure that has just started: whether `routine seq` must follow. */
bool routines_is_named(const struct routines *routines);
/* For the same, as it was written. */
const char *routines_make_impure(struct routines *routines, const char *heading);

bool statement_ends_procedure(const char *plain);
/* `text` has no blanks. */
bool directive_needs_impure(const char *text);

#endif
