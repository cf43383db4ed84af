/* What only the emulated device has. There is one such device in a process, so these take none.
 *
 * The host copy of a region names a declared variable directly. So the variable's device address is its host address,
 * and its device value lives in a shadow that is swapped with the host's value around each region. */
#ifndef GPULD_DEVICE_EMULATED_H
#define GPULD_DEVICE_EMULATED_H

#include "base/error.h"
#include "base/view.h"

/* Fills memory with what is a NaN whether it is read as floats or as doubles. */
void emulated_poison(char *memory, uint64_t size);

enum initial_value { INITIAL_ZERO, INITIAL_AS_NOW, INITIAL_POISON };

/* Adding one address again only counts. */
MUST_CHECK struct error *emulated_add_variable(void *address, uint64_t size, enum initial_value initial);
/* On return, the variable's memory is no longer touched. */
void emulated_remove_variable(void *address);
/* Gives every variable its initial value again. */
void emulated_reset_variables(void);

/* Between these, no other thread runs a region, so declared variables hold the host's values. Make no copy there. */
void emulated_pause(void);
void emulated_resume(void);

void emulated_run(void (*region)(void *), void *block);
/* Whether this thread is inside emulated_run. */
bool emulated_is_running(void);

#endif
