/* Threads that help with one call, which joins them before it returns. So none is alive at fork or exit. */
#ifndef GPULD_BASE_THREADS_H
#define GPULD_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* The cores that this thread may use, shared among the node's ranks unless the launcher has bound each to its own. It
 * is from 1 to `most`. */
unsigned cores_allowed(unsigned most);
/* The thread takes no signal, and has the stack that a compiler needs. */
bool helper_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
