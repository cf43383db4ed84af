#include "runtime/cuda_symbols.h"

#include <pthread.h>

static struct {
  pthread_rwlock_t lock;
  struct table by_address; /* to the first of a chain, whose `host` is the key */
} symbols = {.lock = PTHREAD_RWLOCK_INITIALIZER};

static void lock_for_fork(void) {
  pthread_rwlock_wrlock(&symbols.lock);
}
static void unlock_in_parent(void) {
  pthread_rwlock_unlock(&symbols.lock);
}
/* glibc knows the writer by its thread id, which the child does not share. */
static void unlock_in_child(void) {
  pthread_rwlock_init(&symbols.lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}

static struct view key_of(const void *const *host) {
  return view_of(host, sizeof *host);
}

static struct error *add(const struct cuda_symbol *fields) {
  struct cuda_symbol *first = table_get(&symbols.by_address, key_of(&fields->host));
  for (const struct cuda_symbol *other = first; other; other = other->next_at_address)
    if (other->loaded == fields->loaded)
      return NULL;
  TRY(table_reserve(&symbols.by_address, 1));
  struct cuda_symbol *symbol = malloc(sizeof *symbol);
  if (!symbol)
    return error_no_memory();
  *symbol = (struct cuda_symbol){fields->host,
                                 fields->fatbin,
                                 fields->name,
                                 fields->loaded,
                                 fields->is_managed,
                                 fields->is_alias,
                                 NULL,
                                 fields->loaded->cuda_symbols,
                                 first ? first->next_at_address : NULL};
  fields->loaded->cuda_symbols = symbol;
  if (!first)
    return table_put(&symbols.by_address, key_of(&symbol->host), symbol);
  first->next_at_address = symbol;
  return NULL;
}

struct error *cuda_symbols_add(const struct cuda_symbol *symbol) {
  pthread_rwlock_wrlock(&symbols.lock);
  struct error *error = add(symbol);
  pthread_rwlock_unlock(&symbols.lock);
  return error;
}

static void unchain(struct cuda_symbol *symbol) {
  struct cuda_symbol *first = table_get(&symbols.by_address, key_of(&symbol->host)), **link = &first;
  table_remove(&symbols.by_address, key_of(&symbol->host));
  while (*link != symbol)
    link = &(*link)->next_at_address;
  *link = symbol->next_at_address;
  if (first) /* into the room just made */
    error_free(table_put(&symbols.by_address, key_of(&first->host), first));
}

void cuda_symbols_forget(struct loaded *loaded) {
  pthread_rwlock_wrlock(&symbols.lock);
  for (struct cuda_symbol *symbol; (symbol = loaded->cuda_symbols); free(symbol)) {
    loaded->cuda_symbols = symbol->next_in_library;
    unchain(symbol);
  }
  pthread_rwlock_unlock(&symbols.lock);
}

static unsigned merit(const struct cuda_symbol *symbol, const struct library_record *caller) {
  const struct loaded *loaded = symbol->loaded;
  return 2U * loaded_holds(loaded, symbol->host) + (loaded->record == caller);
}

struct cuda_symbol *cuda_symbols_find(const void *host, const struct library_record *caller) {
  pthread_rwlock_rdlock(&symbols.lock);
  struct cuda_symbol *best = table_get(&symbols.by_address, key_of(&host));
  for (struct cuda_symbol *other = best ? best->next_at_address : NULL; other; other = other->next_at_address)
    if (merit(other, caller) > merit(best, caller))
      best = other;
  pthread_rwlock_unlock(&symbols.lock);
  return best;
}

static bool is_bound_to(const struct cuda_symbol *symbol, const void *kernel) {
  for (const struct cuda_binding *binding = symbol->bindings; binding; binding = binding->next)
    if (binding->linked.kernel.handle == kernel || binding->linked.kernel.function == kernel)
      return true;
  return false;
}

const void *cuda_symbols_stub_of(const void *kernel) {
  const void *stub = NULL;
  pthread_rwlock_rdlock(&symbols.lock);
  for (size_t i = 0; !stub && i < symbols.by_address.capacity; i++)
    for (const struct cuda_symbol *symbol = symbols.by_address.slots[i].value; symbol; symbol = symbol->next_at_address)
      stub = is_bound_to(symbol, kernel) ? symbol->host : stub;
  pthread_rwlock_unlock(&symbols.lock);
  return stub;
}

struct cuda_symbol *cuda_symbols_of(struct loaded *loaded) {
  pthread_rwlock_rdlock(&symbols.lock);
  struct cuda_symbol *first = loaded->cuda_symbols;
  pthread_rwlock_unlock(&symbols.lock);
  return first;
}
