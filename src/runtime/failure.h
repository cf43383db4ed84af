/* What becomes of an error that reaches a function that cannot return it. */
#ifndef GPULD_RUNTIME_FAILURE_H
#define GPULD_RUNTIME_FAILURE_H

#include "base/error.h"

#include <stdbool.h>

/* Hands an error to the handler, which does not return. The caller holds no lock and has entered no device. */
_Noreturn void runtime_fail(struct error *error);
/* The routine gets the message after it is printed; if it returns, the process ends. */
void runtime_set_error_routine(void (*routine)(char *message));

/* Whether `exit` has been called since the first call of runtime_watch_exit. */
bool runtime_is_exiting(void);
void runtime_watch_exit(void);

#endif
