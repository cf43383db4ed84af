/* Finds who supplies each device symbol that the output lacks: a shared library, or a member of an archive. The host
 * linker cannot see these needs, so it has to be told what to keep. */
#ifndef GPULD_DRIVER_LINK_PROVIDERS_H
#define GPULD_DRIVER_LINK_PROVIDERS_H

#include "driver/command/linker_flags.h"
#include "driver/link/link_inputs.h"

struct providers {
  struct words members;    /* paths of copies of archive members, to link as objects */
  struct table *copied;    /* which members those are */
  struct words held;       /* device symbols whose library --as-needed would drop */
  struct words unprovided; /* the output's needs that no input meets */
};

/* `members` grows from call to call, and the rest is found afresh. New members bring new needs, so link and ask again.
 * A program also looks after the needs of its libraries. */
MUST_CHECK struct error *providers_find(const struct inputs *inputs, const struct device_symbols *own, bool program,
                                        struct providers *providers);
MUST_CHECK struct error *providers_keep_member(struct providers *providers, const struct input *member);
/* Reports what no input defines. */
MUST_CHECK struct error *providers_check(const struct providers *providers, const struct inputs *inputs,
                                         const struct device_symbols *own, const struct linker_flags *flags);

#endif
