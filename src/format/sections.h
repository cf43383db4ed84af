/* Items whose elements need not be one run of bytes.
 *
 * Such an item's address is that of its first element. Its entry in GCC's array of sizes, which is all of a clause that
 * every release passes on untouched, holds one of these tags and the address of a description. That lasts until the
 * directive's call returns, and is not read if the item's address is null. */
#ifndef GPULD_FORMAT_SECTIONS_H
#define GPULD_FORMAT_SECTIONS_H

#include <stdint.h>

#define SECTION_TAG_SHIFT 56

enum section_tag {
  SECTION_DESCRIPTOR = 0x80, /* gfortran's descriptor, whose strides count elements */
  SECTION_SPANNED,           /* one whose strides count its `span` */
  SECTION_SUBSCRIPTS,        /* struct section_subscripts */
};

/* One `[first:count]` of a C or C++ section. */
struct section_subscript {
  int64_t first, count;
  int64_t size;          /* of what it selects */
  int64_t is_of_pointer; /* the subscript before it selects pointers */
};

/* The outermost comes first, and the item's address already has its `first`. */
struct section_subscripts {
  int64_t count;
  struct section_subscript each[];
};

#define MOST_SUBSCRIPTS 15

#endif
