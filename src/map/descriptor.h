/* gfortran's own array descriptor, as it has been laid out since GCC 8. */
#ifndef GPULD_MAP_DESCRIPTOR_H
#define GPULD_MAP_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct descriptor {
  void *data;
  ptrdiff_t offset;
  size_t element_size;
  int32_t version;
  int8_t rank, type;
  int16_t attribute;
  ptrdiff_t span; /* the bytes in one unit of stride */
  struct {
    ptrdiff_t stride, lower, upper;
  } dimensions[];
};

static inline size_t descriptor_size(unsigned rank) {
  return sizeof(struct descriptor) + rank * 3 * sizeof(ptrdiff_t);
}

static inline uint64_t descriptor_extent(const struct descriptor *descriptor, unsigned dimension) {
  ptrdiff_t extent = descriptor->dimensions[dimension].upper - descriptor->dimensions[dimension].lower + 1;
  return extent > 0 ? (uint64_t)extent : 0;
}

static inline uint64_t descriptor_data_size(const struct descriptor *descriptor, unsigned rank) {
  uint64_t size = descriptor->data ? descriptor->element_size : 0;
  for (unsigned dimension = 0; size && dimension < rank; dimension++)
    size *= descriptor_extent(descriptor, dimension);
  return size;
}

#endif
