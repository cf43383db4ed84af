#include "format/manifest.h"

#include "format/records.h"
#include "format/version.h"

#include <stddef.h>
#include <string.h>

#define MAGIC "GPULDOBJ"
#define KERNEL_NUMBERS_SIZE offsetof(struct kernel_entry, name)

enum tag { TAG_SOURCE = 1, TAG_PTX = 2, TAG_KERNEL = 3, TAG_TEXT = 4 };

struct object_header {
  char magic[8];
  uint32_t format, zero;
  uint64_t size;
  struct digest digest;
};

struct part_header {
  uint32_t tag, zero;
  uint64_t size;
};

static bool next_part(struct view *parts, uint32_t *tag, struct view *bytes) {
  struct part_header header;
  char end;
  if (!view_read(*parts, 0, &header, sizeof header) || !view_slice(*parts, sizeof header, header.size, bytes) ||
      !view_read(*parts, sizeof header + header.size, &end, 1) || end != 0)
    return false;
  *tag = header.tag;
  return view_skip(parts, sizeof header + round_up(header.size + 1, 8));
}

static bool read_kernel(struct view bytes, struct kernel_entry *kernel) {
  return view_read(bytes, 0, kernel, KERNEL_NUMBERS_SIZE) &&
         view_string_at(bytes, KERNEL_NUMBERS_SIZE, &kernel->name) &&
         view_string_at(bytes, KERNEL_NUMBERS_SIZE + kernel->name.size + 1, &kernel->file);
}

static bool read_parts(struct device_object *object) {
  for (struct view parts = object->parts, bytes; parts.size;) {
    uint32_t tag;
    struct kernel_entry kernel;
    if (!next_part(&parts, &tag, &bytes) || (tag == TAG_KERNEL && !read_kernel(bytes, &kernel)))
      return false;
    if (tag == TAG_SOURCE)
      object->source = bytes;
    else if (tag == TAG_PTX)
      object->ptx = bytes;
    else if (tag == TAG_TEXT)
      object->packed_text = bytes;
  }
  return object->source.data && object->ptx.data;
}

struct error *manifest_next(struct view *manifest, struct device_object *object) {
  *object = (struct device_object){0};
  while (manifest->size && manifest->data[0] == 0)
    view_skip(manifest, 1);
  if (!manifest->size)
    return NULL;
  struct object_header header;
  if (!view_read(*manifest, 0, &header, sizeof header) || !view_is(view_of(header.magic, sizeof header.magic), MAGIC))
    return error_new(ERROR_MALFORMED, "the manifest of device objects is damaged");
  TRY(version_check("a device object", header.format));
  object->digest = header.digest;
  if (!view_slice(*manifest, 0, header.size, &object->bytes) ||
      !view_slice(object->bytes, sizeof header, header.size - sizeof header, &object->parts) || !read_parts(object))
    return error_new(ERROR_MALFORMED, "a device object in the manifest is damaged");
  view_skip(manifest, header.size);
  return NULL;
}

bool manifest_next_kernel(struct view *parts, struct kernel_entry *kernel) {
  uint32_t tag;
  struct view bytes;
  while (next_part(parts, &tag, &bytes))
    if (tag == TAG_KERNEL)
      return read_kernel(bytes, kernel);
  return false;
}

static void begin_part(struct buffer *manifest, enum tag tag, size_t size) {
  buffer_add(manifest, &(struct part_header){.tag = tag, .size = size}, sizeof(struct part_header));
}

static void end_part(struct buffer *manifest) {
  buffer_extend(manifest, 1);
  buffer_pad(manifest, 8);
}

static void add_part(struct buffer *manifest, enum tag tag, struct view bytes) {
  begin_part(manifest, tag, bytes.size);
  buffer_add_view(manifest, bytes);
  end_part(manifest);
}

static void add_kernel(struct buffer *manifest, const struct kernel_entry *kernel) {
  begin_part(manifest, TAG_KERNEL, KERNEL_NUMBERS_SIZE + kernel->name.size + 1 + kernel->file.size + 1);
  buffer_add(manifest, kernel, KERNEL_NUMBERS_SIZE);
  buffer_add_view(manifest, kernel->name);
  buffer_extend(manifest, 1);
  buffer_add_view(manifest, kernel->file);
  buffer_extend(manifest, 1);
  end_part(manifest);
}

void manifest_add(struct buffer *manifest, const struct device_object *object, const struct kernel_entry *kernels,
                  size_t kernel_count) {
  struct object_header header = {.format = GPULD_FORMAT};
  memcpy(header.magic, MAGIC, sizeof header.magic);
  buffer_pad(manifest, 8);
  size_t start = manifest->size;
  buffer_extend(manifest, sizeof header);
  add_part(manifest, TAG_SOURCE, object->source);
  add_part(manifest, TAG_PTX, object->ptx);
  if (object->packed_text.size)
    add_part(manifest, TAG_TEXT, object->packed_text);
  for (size_t i = 0; i < kernel_count; i++)
    add_kernel(manifest, &kernels[i]);
  if (manifest->failed)
    return;
  header.size = manifest->size - start;
  header.digest = digest_bytes(view_of(manifest->data + start + sizeof header, header.size - sizeof header));
  memcpy(manifest->data + start, &header, sizeof header);
}
