/* Which definition a symbol means, and whether the two agree. */
#ifndef GPULD_LINK_RESOLVE_H
#define GPULD_LINK_RESOLVE_H

#include "link/plan.h"

/* `definition` is null for what the driver supplies. Its library lasts until the scope is next asked. */
MUST_CHECK struct error *symbol_resolve(struct symbol *symbol, struct scope *scope, struct symbol **definition);
/* "device function `NAME` PROBLEM". It may call dlopen, so hold no lock. */
MUST_CHECK NEVER_NULL struct error *symbol_error(enum error_kind kind, const struct symbol *symbol,
                                                 const char *problem);
/* "kernel", "function" or "variable". */
const char *symbol_kind_name(enum symbol_kind kind);

#endif
