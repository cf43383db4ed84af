/* Runs tools, one at a time and never through a shell.
 *
 * A signal that would end the driver goes to the running tool instead, and makes every run fail from then on. The
 * driver unwinds, removes its temporaries, and only then dies of that signal. */
#ifndef GPULD_TOOL_PROCESS_H
#define GPULD_TOOL_PROCESS_H

#include "tool/pool.h"

void process_prepare(bool show_commands);
/* Ends the driver if a signal has come. */
void process_obey_signal(void);
bool process_was_interrupted(void);

MUST_CHECK struct error *process_run(const struct words *command);

/* Each is followed by a zero byte. */
struct printed {
  struct view output, errors;
};

/* Gives all that the tool printed, even when it fails, in place of showing it. */
MUST_CHECK struct error *process_capture(const struct words *command, struct printed *printed);
void process_show(const struct printed *printed);

/* Whether an error only says that a tool failed, which the tool has explained. */
bool process_error_is_explained(const struct error *error);
MUST_CHECK struct error *process_explained_failure(void);

#endif
