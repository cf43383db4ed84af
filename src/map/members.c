#include "map/members.h"

#include "map/shape.h"

#include <search.h>
#include <string.h>

struct walk {
  const struct member_record *records;
  struct member_parts parts;
  void *seen;
};

static int compare_addresses(const void *a, const void *b) {
  return (a > b) - (a < b);
}

static void keep_key(void *key) {
  (void)key;
}

/* Only the second word of its type's table has the size of an element. */
static void read_class(struct member_part *part, unsigned rank) {
  const struct descriptor *array = (const struct descriptor *)part->pointer;
  part->pointer_size = rank ? descriptor_size(rank) : sizeof(void *);
  part->element_size = part->host ? (*(const size_t **)((char *)part->pointer + part->pointer_size))[1] : 0;
  part->size = part->element_size;
  /* A dummy with gaps is left to its own clause. */
  for (unsigned dimension = 0; part->size && dimension < rank; dimension++)
    part->size *= (size_t)array->dimensions[dimension].stride * part->element_size == part->size
                      ? descriptor_extent(array, dimension)
                      : 0;
}

static struct member_part part_for(const struct member_record *member, char *structure) {
  void **pointer = (void **)(structure + member->offset);
  struct member_part part = {*pointer, (size_t)member->extent, pointer, sizeof *pointer, .type = NULL};
  if (member->kind == MEMBER_STRING) {
    memcpy(&part.size, structure + member->extent, sizeof part.size);
  } else if (member->kind == MEMBER_CLASS) {
    read_class(&part, (unsigned)member->extent);
  } else if (member->kind != MEMBER_SCALAR) {
    part.element_size = ((const struct descriptor *)pointer)->element_size;
    part.size = descriptor_data_size((const struct descriptor *)pointer, (unsigned)member->extent);
    part.pointer_size = descriptor_size((unsigned)member->extent);
  }
  if (member->kind == MEMBER_POINTER && part.size)
    part.size = section_entry(SECTION_SPANNED, pointer);
  return part;
}

static struct error *add_members(struct walk *walk, struct range range, const struct member_record *type,
                                 size_t element_size) {
  for (uintptr_t at = range.begin; at + element_size <= range.end; at += element_size) {
    for (const struct member_record *member = type + 1; member <= type + type->offset; member++) {
      const struct member_record *inner = member->type < 0 ? NULL : walk->records + member->type;
      if (member->kind == MEMBER_EMBEDDED && inner) {
        TRY(add_members(walk, range_of((char *)at + member->offset, (uint64_t)member->extent), inner,
                        (size_t)inner->extent));
        continue;
      }
      struct member_part part = part_for(member, (char *)at);
      part.type = inner;
      part.is_repeat = inner && part.host && tfind(part.host, &walk->seen, compare_addresses);
      if (inner && part.host && !tsearch(part.host, &walk->seen, compare_addresses))
        return error_no_memory();
      if (part.host && part.size)
        TRY(VECTOR_PUSH(&walk->parts, part));
    }
  }
  return NULL;
}

static struct error *find_parts(struct walk *walk, void *host, size_t size) {
  TRY(VECTOR_PUSH(&walk->parts, (struct member_part){host, size, .type = walk->records}));
  for (size_t index = 0; index < walk->parts.count; index++) {
    struct member_part part = walk->parts.items[index];
    if (!part.type || part.is_repeat)
      continue;
    struct shape shape;
    shape_read_item(&shape, part.host, part.size);
    size_t element_size = part.element_size ? part.element_size : (size_t)part.type->extent;
    for (uint64_t run = 0; run < shape_run_count(&shape); run++)
      TRY(add_members(walk, shape_run(&shape, run), part.type, element_size));
  }
  return NULL;
}

/* Each part was found after the one that holds its pointer. A standalone directive sees to the variable itself. */
struct error *members_find(enum deep_action action, void *host, size_t size, const void *records,
                           struct member_parts *parts) {
  struct walk walk = {.records = records};
  struct error *error = find_parts(&walk, host, size);
  tdestroy(walk.seen, keep_key);
  *parts = walk.parts;
  TRY(error);
  if (action == DEEP_ENTER || action == DEEP_EXIT || action == DEEP_UPDATE)
    memmove(parts->items, parts->items + 1, --parts->count * sizeof *parts->items);
  for (size_t low = 0, high = parts->count; (action == DEEP_EXIT || action == DEEP_END) && low + 1 < high; low++) {
    struct member_part first = parts->items[low];
    parts->items[low] = parts->items[--high];
    parts->items[high] = first;
  }
  return NULL;
}
