/* Writes the smallest x86-64 shared library that ld.so loads: some code, some zeroed data, the symbols in them and the
 * libraries that it needs. It has no relocations, so the code can name only addresses that are known beforehand. */
#ifndef GPULD_FORMAT_SHARED_OBJECT_H
#define GPULD_FORMAT_SHARED_OBJECT_H

#include "base/buffer.h"

#define SHARED_OBJECT_ALIGNMENT 64 /* of the code and of the data */

/* A zeroed one is empty. Like a buffer, it keeps a lack of memory until it is written. */
struct shared_object {
  struct buffer code; /* starts with the destructor */
  uint64_t data_size;
  struct buffer strings, symbols, dynamic;
};

/* For DT_SONAME and DT_NEEDED. */
void shared_object_add_name(struct shared_object *object, int64_t tag, const char *name);
/* Exports the name `prefix` + `name`: STT_FUNC at an offset of the code, or STT_OBJECT at one of the data. */
void shared_object_export(struct shared_object *object, const char *prefix, struct view name, unsigned type,
                          uint64_t offset, uint64_t size);
MUST_CHECK struct error *shared_object_write(const struct shared_object *object, struct buffer *file);
void shared_object_free(struct shared_object *object);

#endif
