/* nvcc's fat binaries: containers that hold one object's device code in several forms.
 *
 *     container   u32 0xBA55ED50, u16 version, u16 header size, u64 size of the entries, the entries
 *     entry       by offset: 0 u16 kind, 4 u32 header size, 8 u64 padded size, 16 u32 compressed size,
 *                 24 u16 minor and u16 major version, 28 u32 SM, 40 u64 flags, 56 u64 plain size
 *
 * NVIDIA documents no reader. This layout is from public projects, and is checked against nvcc's output by the tests.
 */
#ifndef GPULD_FORMAT_FATBIN_H
#define GPULD_FORMAT_FATBIN_H

#include "base/buffer.h"

/* Where an `nvcc -dc` object keeps its container, and where any other does. */
#define RELOCATABLE_FATBIN_SECTION "__nv_relfatbin"
#define LINKED_FATBIN_SECTION ".nv_fatbin"

/* No entry may unpack to more. */
#define FATBIN_SIZE_LIMIT (UINT64_C(1) << 30)

enum fatbin_kind { FATBIN_PTX = 1, FATBIN_CUBIN = 2, FATBIN_LTO_IR = 8 };
enum fatbin_packing { FATBIN_PLAIN, FATBIN_LZ4, FATBIN_ZSTD };

struct fatbin {
  struct view bytes; /* the whole container */
  struct view entries;
};

struct fatbin_entry {
  unsigned kind; /* enum fatbin_kind, or one that this reader does not know */
  unsigned sm;
  char suffix;      /* 'a' for code that only this GPU runs, 'f' for its family, else 0 */
  unsigned version; /* 78 for PTX 7.8 */
  enum fatbin_packing packing;
  struct view stored;
  uint64_t plain_size;
};

/* Reads the next container, checks its entries' headers, and moves `section` past it. At the end, `bytes` is empty. */
MUST_CHECK struct error *fatbin_next(struct view *section, struct fatbin *fatbin);
/* Steps through a copy of a container's `entries`. */
bool fatbin_next_entry(struct view *entries, struct fatbin_entry *entry);

bool fatbin_entry_runs_on(const struct fatbin_entry *entry, unsigned sm);
/* The machine code, else the PTX, that suits a GPU best. When none runs there, it gives the newest of either, which
 * still tells the object's symbols. False when the container has neither. */
bool fatbin_choose(const struct fatbin *fatbin, unsigned sm, struct fatbin_entry *entry);
/* Adds a list such as "machine code for sm_80, PTX for sm_80". */
void fatbin_describe(const struct fatbin *fatbin, struct buffer *text);

/* Fills an empty buffer. PTX loses its trailing zeros. */
MUST_CHECK struct error *fatbin_unpack(const struct fatbin_entry *entry, struct buffer *code);

/* Adds a container of entries whose `stored` bytes are plain. */
void fatbin_add(struct buffer *section, const struct fatbin_entry *entries, size_t count);

#endif
