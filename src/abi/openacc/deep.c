/* Deep copies: each member that a variable leads to is one more item, with a dynamic count and an attachment.
 *
 * The host's pointers are followed afresh each time. Data that has members of its own is always copied in, so that a
 * copy back finds the host's pointers in it. */
#include "abi/openacc/caller.h"
#include "abi/openacc/data.h"
#include "format/members.h"

#include <search.h>

struct part {
  void *host;
  size_t size; /* or a section's tag */
  void **pointer;
  size_t pointer_size;
  const struct member_record *type; /* null if it leads nowhere */
  bool is_repeat;                   /* another pointer has led here */
};

struct walk {
  const struct member_record *records;
  VECTOR(struct part) parts;
  void *seen;
};

static int compare_addresses(const void *a, const void *b) {
  return (a > b) - (a < b);
}

static void keep_key(void *key) {
  (void)key;
}

static struct part part_for(const struct member_record *member, char *structure) {
  void **pointer = (void **)(structure + member->offset);
  struct part part = {*pointer, (size_t)member->extent, pointer, sizeof *pointer, NULL, false};
  if (member->kind == MEMBER_STRING) {
    memcpy(&part.size, structure + member->extent, sizeof part.size);
  } else if (member->kind != MEMBER_SCALAR) {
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
      struct part part = part_for(member, (char *)at);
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

/* Each part comes after the one that holds its pointer. */
static struct error *find_parts(struct walk *walk, void *host, size_t size) {
  TRY(VECTOR_PUSH(&walk->parts, (struct part){host, size, .type = walk->records}));
  for (size_t index = 0; index < walk->parts.count; index++) {
    struct part part = walk->parts.items[index];
    if (!part.type || part.is_repeat)
      continue;
    struct shape shape;
    shape_read_item(&shape, part.host, part.size);
    /* The elements of a `class` array may be larger than their declared type. */
    size_t element_size = part.pointer_size > sizeof(void *) ? ((const struct descriptor *)part.pointer)->element_size
                                                             : (size_t)part.type->extent;
    for (uint64_t run = 0; run < shape_run_count(&shape); run++)
      TRY(add_members(walk, shape_run(&shape, run), part.type, element_size));
  }
  return NULL;
}

int gpuld_acc_deep(int action, int kind, void *host, size_t size, const void *records, const char *name, int async) {
  if (!host || !size || (action == DEEP_BEGIN_IF_ABSENT && gpuld_acc_is_present(host, size)))
    return false;
  struct walk walk = {.records = records};
  struct error *error = find_parts(&walk, host, size);
  tdestroy(walk.seen, keep_key);
  succeed_or_fail(error);
  size_t first = action == DEEP_ENTER || action == DEEP_EXIT || action == DEEP_UPDATE, count = walk.parts.count;
  bool leaves = action == DEEP_EXIT || action == DEEP_END;
  for (size_t done = first; done < count; done++) {
    const struct part *part = &walk.parts.items[leaves ? count - 1 - (done - first) : done];
    if (action == DEEP_UPDATE) {
      data_act(name, DATA_UPDATE, kind, part->host, part->size, async);
    } else if (leaves) {
      if (part->pointer)
        detach_pointer(part->pointer, kind == MAP_KIND_FORCE_FROM || kind == MAP_KIND_DELETE, async);
      data_act(name, DATA_EXIT, kind, part->host, part->size, async);
    } else {
      data_act(name, DATA_ENTER, part->type ? MAP_KIND_TO : kind, part->host, part->size, async);
      if (part->pointer)
        attach_descriptor(part->pointer, part->pointer_size, async);
    }
  }
  free(walk.parts.items);
  return true;
}
