/* The data that a deep copy reaches (format/members.h). The host's pointers are followed afresh each time. */
#ifndef GPULD_MAP_MEMBERS_H
#define GPULD_MAP_MEMBERS_H

#include "base/error.h"
#include "format/members.h"

#include <stdbool.h>
#include <stddef.h>

struct member_part {
  void *host;
  size_t size; /* or a section's tag */
  void **pointer;
  size_t pointer_size;
  size_t element_size;              /* 0 for that of its type */
  const struct member_record *type; /* null if it leads nowhere */
  bool is_repeat;                   /* another pointer has led here */
  enum { MEMBER_ENTERS, MEMBER_LEAVES, MEMBER_IS_UPDATED } step;
  int kind; /* enum map_kind */
};

struct deep_copy {
  enum deep_action action;
  int kind;
  void *host;
  size_t size;
  const void *records;
};

/* Acts on each part, in the order in which the action takes them. */
MUST_CHECK struct error *members_visit(const struct deep_copy *copy,
                                       void (*act)(const struct member_part *part, void *context), void *context);

#endif
