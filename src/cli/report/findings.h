/* What `gpuld doctor` has to say. A fault will stop the work or make it wrong; a warning may, in ways that the files do
 * not settle. */
#ifndef GPULD_CLI_REPORT_FINDINGS_H
#define GPULD_CLI_REPORT_FINDINGS_H

#include "cli/model/process.h"

enum severity { SEVERITY_WARNING, SEVERITY_FAULT };

struct finding {
  const char *kind; /* one of those in docs/doctor.md */
  enum severity severity;
  const char *file, *summary;
  struct words evidence;
  const char *effect, *fix;
};

struct findings {
  struct finding **items;
  size_t count, capacity;
};

/* The caller adds the evidence, and then calls finding_conclude. A finding that was made already is not listed again.
 */
struct finding *finding_add(struct findings *findings, const char *kind, enum severity severity,
                            const struct module *module, const char *format, ...) PRINTF_LIKE(5);
void finding_note(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_conclude(struct finding *finding, const char *effect, const char *fix);
/* Makes a finding of an error's message, with its labelled lines as evidence. `fix` is for a message with none. */
void finding_from_message(struct findings *findings, const char *kind, enum severity severity,
                          const struct module *module, const char *message, const char *effect, const char *fix);

/* The first few names, demangled, and how many more there are. */
const char *text_some_names(const struct words *names);

#endif
