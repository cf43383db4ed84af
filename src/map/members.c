#include "map/members.h"

#include "base/vector.h"
#include "map/kinds.h"
#include "map/shape.h"

#include <search.h>
#include <string.h>

struct walk {
  const struct member_record *records;
  VECTOR(struct member_part) parts;
  void *seen;
};

static int compare_addresses(const void *a, const void *b) {
  return (a > b) - (a < b);
}

static void keep_key(void *key) {
  (void)key;
}

static struct member_part part_for(const struct member_record *member, char *structure) {
  void **pointer = (void **)(structure + member->offset);
  struct member_part part = {*pointer, (size_t)member->extent, pointer, sizeof *pointer, .type = NULL};
  if (member->kind == MEMBER_STRING) {
    memcpy(&part.size, structure + member->extent, sizeof part.size);
  } else if (member->kind == MEMBER_CLASS) {
    struct shape shape = {0};
    part.pointer_size = member->extent ? descriptor_size((unsigned)member->extent) : sizeof *pointer;
    part.element_size = part.host ? shape_read_class(&shape, pointer, part.pointer_size) : 0;
    /* A dummy with gaps, or one that runs backwards, is left to its own clause. */
    part.size = !shape.rank && shape.hull.begin == (uintptr_t)part.host ? shape.run : 0;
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
struct error *members_visit(const struct deep_copy *copy, void (*act)(const struct member_part *part, void *context),
                            void *context) {
  struct walk walk = {.records = copy->records};
  struct error *error = find_parts(&walk, copy->host, copy->size);
  tdestroy(walk.seen, keep_key);
  bool leaves = copy->action == DEEP_EXIT || copy->action == DEEP_END;
  bool enters = !leaves && copy->action != DEEP_UPDATE && copy->action != DEEP_UPDATE_WHOLE;
  size_t first = copy->action == DEEP_ENTER || copy->action == DEEP_EXIT || copy->action == DEEP_UPDATE;
  for (size_t index = first; !error && index < walk.parts.count; index++) {
    struct member_part part = walk.parts.items[leaves ? walk.parts.count - 1 - (index - first) : index];
    part.step = enters ? MEMBER_ENTERS : leaves ? MEMBER_LEAVES : MEMBER_IS_UPDATED;
    /* Data that has members of its own is always copied in, so that a copy back finds the host's pointers in it. */
    part.kind = enters && part.type && !(copy->kind & MAP_KIND_TO) ? MAP_KIND_TO : copy->kind;
    act(&part, context);
  }
  free(walk.parts.items);
  return error;
}
