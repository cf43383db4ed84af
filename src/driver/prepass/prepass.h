/* The directive pre-pass as a step of a compile: it runs the preprocessor, scans the result (scan.h), and chooses what
 * GCC reads. That is the user's own file unless something had to change, and otherwise a temporary copy whose line
 * markers name the user's files. */
#ifndef GPULD_DRIVER_PREPASS_PREPASS_H
#define GPULD_DRIVER_PREPASS_PREPASS_H

#include "driver/command/options.h"

struct copy {
  const char *path, *original;
};

struct prepass {
  const struct options *options;
  const struct operand *source;
  bool scans;      /* otherwise only Fortran's indented preprocessor lines are mended */
  bool translates; /* OpenACC's directives, as it scans */
  struct words command;
  VECTOR(struct copy) copies;
};

/* `command` has the compiler and its flags; this adds the source and `last`, and runs it. What it leaves in
 * `command` can be run again. */
MUST_CHECK struct error *prepass_run(const struct options *options, const struct operand *source, struct words *command,
                                     const struct words *last);

/* For the two halves. The first chooses a Fortran source's input. */
MUST_CHECK struct error *prepass_prepare_fortran(struct prepass *prepass);
/* Diagnoses what would be dropped in silence from preprocessed C or C++. */
MUST_CHECK struct error *prepass_check_c(struct prepass *prepass, struct view text, const char *name);
bool prepass_has_flag(const struct prepass *prepass, const char *names);
/* `*is_file` is false for a source, such as a pipe, that cannot be read twice. */
MUST_CHECK struct error *prepass_read_source(const struct prepass *prepass, struct view *text, bool *is_file);
/* `warnings` are for the caller to show, unless GCC will preprocess the source again. */
MUST_CHECK struct error *prepass_preprocess(const struct prepass *prepass, const char *path, struct view *text,
                                            struct view *warnings);
void prepass_add_input(const struct prepass *prepass, const char *path, struct words *command);

#endif
