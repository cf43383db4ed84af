/* Where a Fortran derived type keeps the data that a deep copy follows.
 *
 * The plugin writes an array of these. A type is a MEMBER_TYPE record and those of its members; the first is that of
 * the variable's elements. */
#ifndef GPULD_FORMAT_MEMBERS_H
#define GPULD_FORMAT_MEMBERS_H

#include <stdint.h>

enum member_kind {
  MEMBER_TYPE,        /* `offset` counts its members, and `extent` is its size */
  MEMBER_EMBEDDED,    /* `extent` bytes of structures */
  MEMBER_ALLOCATABLE, /* a descriptor of rank `extent` */
  MEMBER_POINTER,     /* the same, but its data may have gaps */
  MEMBER_SCALAR,      /* the address of `extent` bytes */
  MEMBER_STRING,      /* the address of as many bytes as the member at the offset `extent` says */
  MEMBER_CLASS,       /* an address, or a descriptor of rank `extent`, and after it the address of a type's table */
};

struct member_record {
  int64_t kind, offset, extent;
  int64_t type; /* the index of its elements' MEMBER_TYPE, or -1 if they have no such members */
};

enum deep_action {
  DEEP_ENTER,  /* after `enter data` */
  DEEP_EXIT,   /* before `exit data` */
  DEEP_UPDATE, /* after `update` */
  DEEP_BEGIN,  /* before a construct; this and DEEP_END map the variable itself too */
  DEEP_END,
  DEEP_BEGIN_IF_ABSENT,
  DEEP_IS_ABSENT,    /* only asks, of the first byte */
  DEEP_UPDATE_WHOLE, /* the variable itself too */
};

#endif
