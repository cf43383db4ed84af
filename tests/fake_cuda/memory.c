/* Device memory and copies. The bytes move at once, whatever the stream. */
#include "fake.h"

#include <inttypes.h>

/* Linux maps nothing near here. */
static uint64_t next_address = UINT64_C(0x300000000000);

void memory_place(struct resource *resource, uint64_t size) {
  resource->address = next_address;
  resource->size = size;
  resource->data = calloc(1, size + 1);
  require(resource->data, "out of host memory");
  next_address += round_up(size + 1, DEVICE_ALIGNMENT);
}

static struct resource *holder_of(uint64_t address) {
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    if ((*resource)->alive && address - (*resource)->address < (*resource)->size)
      return *resource;
  return NULL;
}

struct resource *memory_at(uint64_t address) {
  struct resource *resource = holder_of(address);
  return resource && resource->kind != PINNED ? resource : NULL;
}

/* Page-locked memory has the same address on the device. */
static char *bytes_at(uint64_t address, uint64_t size, bool on_any_gpu) {
  struct resource *memory = holder_of(address);
  require(memory, "%#" PRIx64 " is in no live allocation", address);
  require(on_any_gpu || memory->gpu == current_gpu(), "%#" PRIx64 " belongs to another context", address);
  uint64_t offset = address - memory->address;
  require(size <= memory->size - offset, "%" PRIu64 " bytes at offset %" PRIu64 " overrun an allocation of %" PRIu64,
          size, offset, memory->size);
  return (char *)memory->data + offset;
}

static char *host_bytes_at(const void *host, uint64_t size) {
  const struct resource *holder = holder_of((uintptr_t)host);
  require(!holder || holder->kind == PINNED, "%p is not host memory", host);
  require(!holder || size <= holder->address + holder->size - (uintptr_t)host, "the copy overruns pinned memory");
  return (char *)host;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  BEGIN(NEEDS_CONTEXT);
  require(size, "the size is 0");
  require_no_strict_capture();
  if (size > fake.memory - current_gpu()->used)
    return CUDA_ERROR_OUT_OF_MEMORY;
  struct resource *memory = resource_new(MEMORY);
  memory_place(memory, size);
  memory->gpu->used += size;
  *address = memory->address;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN(NEEDS_CONTEXT);
  require_no_strict_capture();
  struct resource *memory = memory_at(address);
  require(memory && memory->address == address, "%#" PRIx64 " is not the start of a live allocation", address);
  resource_end(resource_here(memory->handle, MEMORY));
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags) {
  BEGIN(NEEDS_CONTEXT);
  require(size && flags < 8, "the size or flags are invalid");
  struct resource *pinned = resource_new(PINNED);
  memory_place(pinned, size);
  pinned->address = (uintptr_t)pinned->data;
  *memory = pinned->data;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory) {
  BEGIN(NEEDS_CONTEXT);
  struct resource *pinned = holder_of((uintptr_t)memory);
  require(pinned && pinned->data == memory, "%p is not from cuMemHostAlloc", memory);
  resource_end(pinned);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  BEGIN(NEEDS_CONTEXT);
  *available = fake.memory - current_gpu()->used;
  *total = fake.memory;
  return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the prototype is CUDA's */
CUresult cuPointerGetAttributes(unsigned count, int *attributes, void **values, CUdeviceptr address) {
  BEGIN(NEEDS_INIT);
  const struct resource *holder = holder_of(address);
  unsigned type = !holder ? 0 : holder->kind == PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
      *(int *)values[i] = holder && holder->gpu ? holder->gpu->number : -2;
      continue;
    }
    bool is_type = attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    require(is_type || attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED, "attribute %d is not faked", attributes[i]);
    *(unsigned *)values[i] = is_type ? type : 0;
  }
  return CUDA_SUCCESS;
}

static void copy(CUstream stream, void *target, const void *source, size_t size) {
  if (!graph_add_copy(stream, target, source, size))
    memcpy(target, source, size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t size, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  stream_add_work(stream);
  copy(stream, bytes_at(target, size, false), host_bytes_at(source, size), size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t size, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  stream_add_work(stream);
  copy(stream, host_bytes_at(target, size), bytes_at(source, size, false), size);
  return CUDA_SUCCESS;
}

static char *row_at(const struct side_3d *side, const struct copy_3d *box, size_t row) {
  require(!side->x && !side->y && !side->z && !side->level && !side->reserved, "offsets are not faked");
  require(side->pitch >= box->width && side->pitch <= INT32_MAX && side->height >= box->height, "the pitch is invalid");
  size_t offset = (row / box->height * side->height + row % box->height) * side->pitch;
  require(side->type == CU_MEMORYTYPE_HOST || side->type == CU_MEMORYTYPE_DEVICE, "the memory type is invalid");
  return side->type == CU_MEMORYTYPE_HOST ? host_bytes_at((char *)side->host + offset, box->width)
                                          : bytes_at(side->device + offset, box->width, false);
}

static void copy_box(const struct copy_3d *box, CUstream stream) {
  stream_add_work(stream);
  for (size_t row = 0; row < box->height * box->depth; row++)
    copy(stream, row_at(&box->target, box, row), row_at(&box->source, box, row), box->width);
}

static struct side_3d as_box(struct side_2d side, size_t height) {
  return (struct side_3d){side.x, side.y, 0, 0, side.type, side.host, side.device, NULL, NULL, side.pitch, height};
}

CUresult cuMemcpy2DAsync(const struct copy_2d *slice, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  copy_box(&(struct copy_3d){as_box(slice->source, slice->height), as_box(slice->target, slice->height), slice->width,
                             slice->height, 1},
           stream);
  return CUDA_SUCCESS;
}

CUresult cuMemcpy3DAsync(const struct copy_3d *box, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  copy_box(box, stream);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  stream_add_work(stream);
  memmove(bytes_at(target, size, true), bytes_at(source, size, true), size);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t size, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  stream_add_work(stream);
  memset(bytes_at(target, size, false), value, size);
  return CUDA_SUCCESS;
}
