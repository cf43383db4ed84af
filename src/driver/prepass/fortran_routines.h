/* nvfortran takes `routine(name)` wherever it stands; gfortran, only after the name is declared, and in no interface.
 *
 * In the procedure itself the directive loses the name. Any call may be to a `seq` routine, so elsewhere such a
 * directive only matters to a definition, and moves there. */
#ifndef GPULD_DRIVER_PREPASS_FORTRAN_ROUTINES_H
#define GPULD_DRIVER_PREPASS_FORTRAN_ROUTINES_H

#include "driver/prepass/directive.h"

struct routines {
  const char *heading; /* of the procedure whose declarations these are, or null */
  struct words named;
};

void routines_mend_directive(struct routines *routines, struct directive *directive);
/* Takes a statement's code_plain, and returns whether `routine seq` must follow it. */
bool routines_add_statement(struct routines *routines, const char *plain);

#endif
