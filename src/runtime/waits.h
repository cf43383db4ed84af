/* Deferred waits. The compiler offers one before a synchronous construct whose end the host could not observe, and
 * sees to it that the thread's next call of the runtime is another such construct, or waits_settle. */
#ifndef GPULD_RUNTIME_WAITS_H
#define GPULD_RUNTIME_WAITS_H

#include "runtime/launch.h"

void waits_offer(void);
/* Each compute construct calls this first. */
bool waits_take_offer(void);
/* Whether the launch, whose argument block is filled, reaches only memory that the host cannot. */
bool waits_may_defer(const struct call *call, const struct launch *launch);
/* After the end of a construct that may have been deferred. */
void waits_note_deferred(const struct call *call);
void waits_settle(void);

#endif
