/* A child has only the thread that called fork, so a lock that another thread held would stay locked for good. */
#ifndef GPULD_BASE_FORK_H
#define GPULD_BASE_FORK_H

#include <pthread.h>

/* Makes fork wait for a file's mutex, whose holders must not wait for another that is treated so. */
#define HOLD_ACROSS_FORK(mutex)                                                                                        \
  static void lock_for_fork(void) {                                                                                    \
    pthread_mutex_lock(&(mutex));                                                                                      \
  }                                                                                                                    \
  static void unlock_after_fork(void) {                                                                                \
    pthread_mutex_unlock(&(mutex));                                                                                    \
  }                                                                                                                    \
  __attribute__((constructor)) static void watch_forks(void) {                                                         \
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);                                               \
  }

#define SPAWN_ADVICE "start workers with multiprocessing's `spawn` method, or fork before the first use of the GPU"

#endif
