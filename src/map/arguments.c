/* Writes a kernel's argument block: a slot for each item, then the private items that the compiler placed inline.
 *
 * The other private items share one block of device memory, the spill block, which takes one upload. */
#include "map/construct.h"

static bool is_spilled(const struct item *item) {
  return item->private && !item->record->inline_offset;
}

static void copy_private(const struct construct *construct, const struct item *item, char *copy) {
  memcpy(copy, (const void *)item->host.begin, range_size(item->host));
  if (item->patched)
    memcpy(copy, item->referent ? &item->referent->device : &item->value, sizeof item->value);
  VECTOR_EACH (const struct patch, patch, &construct->work.mapper->patches)
    if (patch->item == item)
      memcpy(copy + (patch->address - item->host.begin), &patch->value, sizeof patch->value);
}

/* Gives each spilled item its offset from `base`. Returns the size of them all. */
static uint64_t lay_out_spill(struct construct *construct, uint64_t base) {
  uint64_t size = 0;
  for (struct item *item = construct->items; item < construct->end; item++) {
    if (!is_spilled(item))
      continue;
    uint64_t alignment = UINT64_C(1) << item->alignment_bits;
    size = round_up(size, alignment > sizeof(void *) ? alignment : sizeof(void *));
    item->device = base + size;
    size += range_size(item->host);
  }
  return size;
}

static struct error *upload_spill(struct construct *construct, uint64_t size, uint64_t *spill) {
  struct buffer *staged = &construct->work.mapper->staged;
  buffer_truncate(staged, 0);
  if (!buffer_extend(staged, size))
    return error_no_memory();
  uint64_t address;
  construct->work.brief = false; /* the block is released after the wait, and near memory would wait again */
  TRY(work_allocate(&construct->work, size, "private values", &address));
  *spill = address;
  lay_out_spill(construct, address);
  for (const struct item *item = construct->items; item < construct->end; item++)
    if (is_spilled(item))
      copy_private(construct, item, staged->data + (item->device - address));
  return work_upload_private(&construct->work, address, buffer_view(staged));
}

struct error *construct_fill_block(struct construct *construct, void *block, struct map_region *region) {
  if ((region->spill_size = lay_out_spill(construct, 0)))
    TRY(upload_spill(construct, region->spill_size, &region->spill));
  uint64_t *slot = block;
  const struct item *end = construct->items + map_slot_count(construct->request);
  for (const struct item *item = construct->items; item < end; item++, slot++) {
    uint32_t offset = item->record->inline_offset;
    *slot = offset ? item->host.begin : item->device;
    if (offset && item->private)
      copy_private(construct, item, (char *)block + offset);
  }
  return NULL;
}
