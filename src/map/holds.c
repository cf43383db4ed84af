/* Letting go of mappings. All counts fall first, so that whether data is copied out does not depend on the order of
 * clauses; then pointers are detached, dying mappings are copied out, and last they are removed. */
#include "base/memory.h"
#include "map/construct.h"

/* An implicit item may be a constant in read-only memory, or a variable that other threads are reading. Up to this
 * size, a synchronous construct stores it only if the kernel changed it. */
enum { COMPARED_SIZE_LIMIT = 4096 };

static bool repeats_count(const struct hold *first, const struct hold *hold) {
  for (; (hold->flags & (HOLD_ONCE | HOLD_FINALIZES)) == HOLD_ONCE && first < hold; first++)
    if (first->mapping == hold->mapping && !(first->flags & HOLD_UNCOUNTED))
      return true;
  return false;
}

static void change_counts(const struct hold *first, const struct hold *hold, enum ending ending) {
  struct mapping *mapping = hold->mapping;
  mapping->structured--;
  if (hold->flags & HOLD_UNCOUNTED || mapping->retired)
    return;
  if (ending == END_AS_DYNAMIC)
    mapping->dynamic += !repeats_count(first, hold);
  else if (ending == END_NORMALLY && hold->flags & HOLD_DROPS && mapping->dynamic && !repeats_count(first, hold))
    mapping->dynamic = hold->flags & HOLD_FINALIZES ? 0 : mapping->dynamic - 1;
}

static struct error *copy_out(struct work *work, const struct hold *hold) {
  if (!(hold->flags & HOLD_COPY_OUT) || !(hold->mapping->dying || hold->flags & HOLD_ALWAYS) || hold->mapping->retired)
    return NULL;
  bool is_implicit = hold->flags & HOLD_IMPLICIT;
  bool compare = is_implicit && !work->queue && range_size(hold->host) <= COMPARED_SIZE_LIMIT;
  if (is_implicit && !compare && memory_is_read_only((const void *)hold->host.begin))
    return NULL;
  return work_copy(work, compare ? TRANSFER_DOWNLOAD_CHANGE : TRANSFER_DOWNLOAD, hold->mapping, hold->host, hold->name);
}

struct error *holds_release(struct work *work, size_t first, enum ending ending) {
  const struct hold *holds = work->mapper->holds.items;
  size_t count = work->mapper->holds.count;
  work->mapper->holds.count = first;
  struct mapping *dying = NULL;
  for (size_t index = first; index < count; index++) {
    struct mapping *mapping = holds[index].mapping;
    if (!mapping)
      continue;
    change_counts(&holds[first], &holds[index], ending);
    if (!mapping_is_counted(mapping)) {
      mapping->dying = true;
      mapping->next_dying = dying;
      dying = mapping;
    }
  }
  struct error *error = NULL;
  for (size_t index = first; index < count && ending != END_AS_DYNAMIC; index++)
    if (!holds[index].mapping)
      error = error_first(error, pointer_detach(work, holds[index].host.begin, holds[index].flags & HOLD_FINALIZES));
  for (size_t index = first; index < count && ending == END_NORMALLY; index++)
    error = error_first(error, copy_out(work, &holds[index]));
  for (struct mapping *mapping; (mapping = dying);) {
    dying = mapping->next_dying;
    error = error_first(error, mapping_remove(work, mapping));
  }
  return error;
}
