/* Temporary files. Every tool writes inside one private folder, which is also its TMPDIR, and a result takes its real
 * name only when it is whole. So a build that fails or is interrupted leaves nothing behind. */
#ifndef GPULD_TOOL_SCRATCH_H
#define GPULD_TOOL_SCRATCH_H

#include "tool/pool.h"

MUST_CHECK struct error *scratch_create(void);
/* After a failure. Tools blame a full folder on other things, or cannot write their complaint at all. */
MUST_CHECK struct error *scratch_check_room(void);
void scratch_remove(void);

/* A new path whose last part is `name`. Tools show that part in their messages, and record it in what they write. */
const char *scratch_path(const char *name);
MUST_CHECK struct error *scratch_write(const char *name, struct view contents, const char **path);
/* Removes what a failed tool left under a name that the user chose. */
void scratch_discard(const char *destination);
/* Moves a finished file to where the user asked for it. */
MUST_CHECK struct error *scratch_publish(const char *path, const char *destination);

#endif
