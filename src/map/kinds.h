/* GCC's map kinds, and what each asks for. An entry of a construct's `kinds` array has the kind in its low byte and the
 * base-2 logarithm of the item's alignment in its high byte. */
#ifndef GPULD_MAP_KINDS_H
#define GPULD_MAP_KINDS_H

#include <stdint.h>

enum map_kind {
  MAP_KIND_ALLOC = 0x00,
  MAP_KIND_TO = 0x01,
  MAP_KIND_FROM = 0x02,
  MAP_KIND_TOFROM = 0x03,
  MAP_KIND_POINTER = 0x04,
  MAP_KIND_TO_PSET = 0x05,
  MAP_KIND_FORCE_PRESENT = 0x06,
  MAP_KIND_DELETE = 0x07,
  MAP_KIND_FORCE_DEVICEPTR = 0x08,
  MAP_KIND_DEVICE_RESIDENT = 0x09,
  MAP_KIND_LINK = 0x0a,
  MAP_KIND_IF_PRESENT = 0x0b,
  MAP_KIND_FIRSTPRIVATE = 0x0c,
  MAP_KIND_FIRSTPRIVATE_INT = 0x0d,
  MAP_KIND_USE_DEVICE_PTR = 0x0e,
  MAP_KIND_ZERO_LENGTH = 0x0f,
  MAP_KIND_USE_DEVICE_PTR_IF_PRESENT = 0x10,
  MAP_KIND_ALWAYS_TO = 0x11,
  MAP_KIND_ALWAYS_FROM = 0x12,
  MAP_KIND_ALWAYS_TOFROM = 0x13,
  MAP_KIND_RELEASE = 0x17,
  MAP_KIND_STRUCT = 0x1c,
  MAP_KIND_ALWAYS_POINTER = 0x1d,
  MAP_KIND_POINTER_TO_ZERO_LENGTH = 0x1e,
  MAP_KIND_DELETE_ZERO_LENGTH = 0x1f,
  MAP_KIND_ATTACH = 0x50,
  MAP_KIND_DETACH = 0x51,
  MAP_KIND_ATTACH_ZERO_LENGTH = 0x52,
  MAP_KIND_STRUCT_UNORDERED = 0x5c,
  MAP_KIND_IMPLICIT_ALLOC = 0x60,
  MAP_KIND_IMPLICIT_TO = 0x61,
  MAP_KIND_IMPLICIT_FROM = 0x62,
  MAP_KIND_IMPLICIT_TOFROM = 0x63,
  MAP_KIND_FORCE_ALLOC = 0x80,
  MAP_KIND_FORCE_TO = 0x81,
  MAP_KIND_FORCE_FROM = 0x82,
  MAP_KIND_FORCE_TOFROM = 0x83,
  MAP_KIND_ALWAYS_PRESENT_TO = 0x95,
  MAP_KIND_ALWAYS_PRESENT_FROM = 0x96,
  MAP_KIND_ALWAYS_PRESENT_TOFROM = 0x97,
  MAP_KIND_FORCE_DETACH = 0xd1,
};

enum map_role {
  ROLE_UNKNOWN,
  ROLE_DATA,           /* a range of host memory */
  ROLE_STRUCT,         /* a structure's address; its size counts the members that follow */
  ROLE_DESCRIPTOR,     /* a Fortran array descriptor, whose data pointer is the next item */
  ROLE_POINTER,        /* the address of a pointer; its size is the distance from where it points to mapped data */
  ROLE_ATTACH,         /* likewise, and counted */
  ROLE_DETACH,         /* the address of a pointer */
  ROLE_PRIVATE,        /* bytes that the kernel gets a copy of */
  ROLE_VALUE,          /* the address itself is what the kernel gets */
  ROLE_DEVICE_POINTER, /* `deviceptr`: as ROLE_PRIVATE for a C pointer, and as ROLE_VALUE for Fortran's data */
  ROLE_USE_DEVICE,     /* an address that the host wants translated */
};

enum rule_flag {
  RULE_CREATES = 1 << 0,  /* absent data gets a device copy */
  RULE_OPTIONAL = 1 << 1, /* absent data keeps its host address; a pointer to absent data becomes null */
  RULE_TO = 1 << 2,
  RULE_FROM = 1 << 3,
  RULE_FORCE = 1 << 4,   /* on exit, `finalize`; in an update, the data must be present */
  RULE_EXITS = 1 << 5,   /* allowed on an exit */
  RULE_ALWAYS = 1 << 6,  /* copies whatever the counts are */
  RULE_PRESENT = 1 << 7, /* absent data is an error on an exit and in an update too */
};

struct map_rule {
  uint8_t role, flags;
};

extern const struct map_rule map_rules[256];

static inline struct map_rule map_rule_of(unsigned short kind) {
  return map_rules[kind & 0xff];
}

#endif
