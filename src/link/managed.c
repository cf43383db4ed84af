#include "link/managed.h"

#include <pthread.h>

static struct {
  pthread_mutex_t lock;
  VECTOR(const struct home *) homes;
} managed = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* GPUs of different architectures have their own readings of one library. */
static bool is_same(const struct symbol *a, const struct symbol *b) {
  return a->object->library->owner == b->object->library->owner && !a->object->library->unloaded &&
         a->object->fatbin_offset == b->object->fatbin_offset && view_equal(a->name, b->name);
}

uint64_t managed_find(const struct symbol *variable) {
  uint64_t address = 0;
  pthread_mutex_lock(&managed.lock);
  VECTOR_EACH (const struct home *, home, &managed.homes)
    if (is_same((*home)->variable, variable))
      address = (*home)->address;
  pthread_mutex_unlock(&managed.lock);
  return address;
}

struct error *managed_add(const struct home *home) {
  pthread_mutex_lock(&managed.lock);
  struct error *error = VECTOR_PUSH(&managed.homes, home);
  pthread_mutex_unlock(&managed.lock);
  return error;
}

void managed_remove(const struct home *home) {
  pthread_mutex_lock(&managed.lock);
  for (size_t i = managed.homes.count; i-- > 0;)
    if (managed.homes.items[i] == home)
      managed.homes.items[i] = managed.homes.items[--managed.homes.count];
  pthread_mutex_unlock(&managed.lock);
}
