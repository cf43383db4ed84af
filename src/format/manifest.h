/* A library's manifest: its device objects, back to back, as the host linker leaves them in MANIFEST_SECTION.
 *
 * Each starts on a multiple of 8 and may be followed by zeros. All numbers are little-endian.
 *
 *     header   "GPULDOBJ", u32 format, u32 0, u64 size with the header, u64[2] digest of all that follows
 *     parts    u32 tag, u32 0, u64 size, the bytes, at least one zero, zeros to a multiple of 8
 *
 *     tag 1    the name of the source file or archive member
 *     tag 2    PTX, which alone says what the object defines and needs
 *     tag 3    a kernel: the u32 numbers of struct kernel_entry, in order; its name, 0, its file, 0
 *     tag 4    the printed text, for the `checked` device: one Zstandard frame that gives its size
 *
 * A reader skips parts whose tag it does not know, so adding a part that may be ignored needs no new format. */
#ifndef GPULD_FORMAT_MANIFEST_H
#define GPULD_FORMAT_MANIFEST_H

#include "base/buffer.h"
#include "base/hash.h"
#include "format/kernels.h"

enum { DIMENSION_GANG, DIMENSION_WORKER, DIMENSION_VECTOR, DIMENSION_COUNT };

/* In bytes. See format/launch.h. */
struct kernel_needs {
  uint32_t exchange_size, gang_size, worker_size; /* in shared memory */
  uint32_t total_size;                            /* a block's parts of the totals */
};

struct kernel_entry {
  uint32_t dimensions[DIMENSION_COUNT]; /* as compiled; 0 where the launch chooses */
  uint32_t flags;
  uint32_t block_size;
  uint32_t line;
  struct kernel_needs needs;
  struct view name, file;
};

/* Every view that the reader gives is followed by a zero byte. */
struct device_object {
  struct digest digest;
  struct view source, ptx;
  struct view packed_text; /* empty if it has none */
  struct view parts;
  struct view bytes; /* the whole of it */
};

/* Reads the next object and moves `manifest` past it. At the end, `object->bytes` is empty. */
MUST_CHECK struct error *manifest_next(struct view *manifest, struct device_object *object);
/* Steps through the kernels in a copy of an object's `parts`. */
bool manifest_next_kernel(struct view *parts, struct kernel_entry *kernel);

/* Adds an object made of `object`'s source, ptx and packed text, and the kernels. */
void manifest_add(struct buffer *manifest, const struct device_object *object, const struct kernel_entry *kernels,
                  size_t kernel_count);

#endif
