/* The data that a deep copy reaches (format/members.h). The host's pointers are followed afresh each time. */
#ifndef GPULD_MAP_MEMBERS_H
#define GPULD_MAP_MEMBERS_H

#include "base/vector.h"
#include "format/members.h"

struct member_part {
  void *host;
  size_t size; /* or a section's tag */
  void **pointer;
  size_t pointer_size;
  size_t element_size;              /* 0 for that of its type */
  const struct member_record *type; /* null if it leads nowhere */
  bool is_repeat;                   /* another pointer has led here */
};

struct member_parts {
  struct member_part *items;
  size_t count, capacity;
};

/* Gives the parts in the order in which the action takes them. The caller frees the items, even after an error. */
MUST_CHECK struct error *members_find(enum deep_action action, void *host, size_t size, const void *records,
                                      struct member_parts *parts);

#endif
