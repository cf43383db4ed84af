/* Tells the owner of host memory when the last of its mappings has gone. Until then the memory must not be reused, or
 * its next user would inherit the device copy.
 *
 * A watch is held by the mappings that it has claimed, in any table, and by its maker until watch_release. A mapping
 * has one watch at most: a second would be for the same allocation. The lock of the ended watches is a leaf. */
#ifndef GPULD_MAP_WATCH_H
#define GPULD_MAP_WATCH_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

struct claim;
struct present_table;
struct watch;

/* Grows when a mapping may outlast the call that made it, and when a watch ends. */
extern _Atomic uint64_t watch_clock;

MUST_CHECK struct error *watch_create(uint64_t token, struct watch **watch);
/* Claims the mappings that overlap a range. */
MUST_CHECK struct error *watch_claim(struct watch *watch, struct present_table *table, const void *host, uint64_t size);
void watch_release(struct watch *watch);
/* The token of a watch that has ended, once, or else 0. */
uint64_t watch_take_ended(void);

/* Moves a mapping's claim, if it has one, to a list that is released when its copies are done. */
void claim_move(struct claim **claim, struct claim **list);
void claims_release(struct claim *list);

#endif
