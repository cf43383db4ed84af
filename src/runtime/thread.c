#include "runtime/thread.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct thread {
  void *storage[THREAD_SLOT_COUNT];
  void (*release[THREAD_SLOT_COUNT])(void *);
};

static pthread_key_t key;
static bool has_key;

static void end_thread(void *value) {
  struct thread *thread = value;
  for (int slot = 0; slot < THREAD_SLOT_COUNT; slot++) {
    if (thread->release[slot])
      thread->release[slot](thread->storage[slot]);
    free(thread->storage[slot]);
  }
  free(thread);
}

__attribute__((constructor)) static void make_key(void) {
  has_key = pthread_key_create(&key, end_thread) == 0;
}

void *thread_storage_if_any(enum thread_slot slot) {
  const struct thread *thread = has_key ? pthread_getspecific(key) : NULL;
  return thread ? thread->storage[slot] : NULL;
}

struct error *thread_storage(enum thread_slot slot, size_t size, void (*release)(void *), void **storage) {
  if ((*storage = thread_storage_if_any(slot)))
    return NULL;
  if (!has_key)
    return error_new(ERROR_OTHER, "the process has used up its pthread keys");
  struct thread *thread = pthread_getspecific(key);
  if (!thread && (!(thread = calloc(1, sizeof *thread)) || pthread_setspecific(key, thread) != 0)) {
    free(thread);
    return error_no_memory();
  }
  if (!(*storage = thread->storage[slot] = calloc(1, size)))
    return error_no_memory();
  thread->release[slot] = release;
  return NULL;
}
