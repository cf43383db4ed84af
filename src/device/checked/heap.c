#include "device/checked/heap.h"

#include "device/checked/accesses.h"
#include "device/checked/reports.h"
#include "device/emulated.h"

#include <inttypes.h>

static struct {
  uint64_t size, used;
  uint64_t refused; /* the size of the running kernel's last allocation that failed, or 0 */
} heap;

void heap_set_size(uint64_t size) {
  heap.size = size;
}

void heap_empty(void) {
  regions_free_all(REGION_HEAP);
  heap.used = 0;
}

char *gpuld_checked_allocate(unsigned long size) {
  accesses_settle();
  struct region *region = heap.used + size <= heap.size ? region_create(REGION_HEAP, size) : NULL;
  if (!region)
    return NULL;
  heap.used += size;
  emulated_poison((char *)region->begin, size);
  races_forget(region);
  return (char *)region->begin;
}

void gpuld_checked_note_refusal(unsigned long size) {
  heap.refused = size;
}

struct error *heap_explain(struct error *error) {
  if (heap.refused) {
    error_note(error, "heap", "it ran out: its %" PRIu64 " bytes had no room for %" PRIu64 " more", heap.size,
               heap.refused);
    error_note(error, "fix", "raise NV_ACC_CUDA_HEAPSIZE, or run fewer threads");
  }
  heap.refused = 0;
  return error;
}

void gpuld_checked_free(char *block) {
  accesses_settle();
  struct region *region = races_region_around((uintptr_t)block);
  if (!region || region->kind != REGION_HEAP || region->is_freed || (uintptr_t)block != region->begin)
    threads_fail(error_note(report_fault("device code frees memory that is not a block of the device's heap"), "fix",
                            "free on the device only what device code has allocated, and only once"));
  heap.used -= region_size(region);
  region_free(region);
}
