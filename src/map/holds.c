/* Letting go of mappings. All counts fall first, so that whether data is copied out does not depend on the order of
 * clauses; then pointers are detached, dying mappings are copied out, and last they are removed. */
#include "base/memory.h"
#include "map/construct.h"

/* Any item may be a constant in read-only memory, and an implicit one a variable that other threads are reading. Up to
 * this size, a synchronous construct stores such a one only if the kernel changed it. */
enum { COMPARED_SIZE_LIMIT = 4096 };

struct error *hold_add(struct work *work, struct hold hold, const struct shape *shape) {
  if (!VECTOR_RESERVE(&work->mapper->holds, 1))
    return error_no_memory();
  if (shape && shape->rank && hold.flags & HOLD_COPY_OUT) {
    if (!(hold.shape = malloc(sizeof *shape)))
      return error_no_memory();
    *hold.shape = *shape;
  }
  work->mapper->holds.items[work->mapper->holds.count++] = hold;
  if (hold.mapping)
    hold.mapping->structured++;
  return NULL;
}

void holds_forget(struct mapper *mapper, size_t first) {
  while (mapper->holds.count > first)
    if (mapper->holds.items[--mapper->holds.count].shape)
      free(mapper->holds.items[mapper->holds.count].shape);
}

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
  bool compare =
      hold->flags & HOLD_IMPLICIT && !work->queue && !hold->shape && range_size(hold->host) <= COMPARED_SIZE_LIMIT;
  if (!compare && memory_is_read_only((const void *)hold->host.begin))
    return NULL;
  return work_copy(work, compare ? TRANSFER_DOWNLOAD_CHANGE : TRANSFER_DOWNLOAD, hold->mapping, hold->host, hold->shape,
                   hold->name);
}

struct error *holds_release(struct work *work, size_t first, enum ending ending) {
  const struct hold *holds = work->mapper->holds.items;
  size_t count = work->mapper->holds.count;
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
    if (holds[index].flags & HOLD_EMPTY)
      empty_drop(work->table, holds[index].host.begin, false);
    else if (!holds[index].mapping)
      error = error_first(error, pointer_detach(work, holds[index].host.begin, holds[index].flags & HOLD_FINALIZES));
  for (size_t index = first; index < count && ending == END_NORMALLY; index++)
    error = error_first(error, copy_out(work, &holds[index]));
  holds_forget(work->mapper, first);
  for (struct mapping *mapping; (mapping = dying);) {
    dying = mapping->next_dying;
    error = error_first(error, mapping_remove(work, mapping));
  }
  return error;
}
