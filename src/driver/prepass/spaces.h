/* Unicode's other spaces, which come with text pasted from slides. GCC drops a directive that has one, in silence. */
#ifndef GPULD_DRIVER_PREPASS_SPACES_H
#define GPULD_DRIVER_PREPASS_SPACES_H

#include "driver/prepass/lines.h"

/* Refuses a line that would be an OpenACC or OpenMP directive if its spaces were plain ones. */
MUST_CHECK struct error *spaces_check(struct view line, bool is_fortran);

#endif
