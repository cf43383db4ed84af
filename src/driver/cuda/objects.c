#include "driver/cuda/objects.h"

bool cuda_objects_present(const struct elf_file *file) {
  struct elf_section section;
  return elf_find_section(file, RELOCATABLE_FATBIN_SECTION, &section);
}

/* An id is _HASH_LENGTH_FILE_MORE, where FILE has `_` for each character that a symbol cannot have. */
static const char *source_in(const char *id) {
  const char *length = id[0] ? strchr(id + 1, '_') : NULL;
  char *file = NULL;
  unsigned long size = length ? strtoul(length + 1, &file, 10) : 0;
  if (!size || size >= strlen(file))
    return "a CUDA object";
  struct view name = view_of(file + 1, size);
  const char *dot = memrchr(name.data, '_', name.size);
  if (!dot)
    return text_of_view(name);
  return text_format("%.*s.%.*s", (int)(dot - name.data), name.data, (int)(name.data + size - dot - 1), dot + 1);
}

/* An object without -rdc has only a placeholder there, and one from `nvcc -dlink` has `def ID`. */
static bool is_id(struct view text) {
  return view_starts_with(text, "_") && !view_is(text, "__NV_MODULE_ID");
}

struct error *cuda_objects_read(const struct elf_file *file, struct cuda_objects *objects) {
  struct elf_section fatbins = {0}, ids = {0};
  *objects = (struct cuda_objects){0};
  if (!elf_find_section(file, RELOCATABLE_FATBIN_SECTION, &fatbins))
    return NULL;
  if (!elf_find_section(file, ID_SECTION, &ids))
    ids.bytes = (struct view){0};
  for (;;) {
    struct cuda_object object;
    struct view id = {0};
    TRY(fatbin_next(&fatbins.bytes, &object.fatbin));
    if (!object.fatbin.bytes.size)
      return NULL;
    while (!is_id(id))
      if (!view_split(&ids.bytes, 0, &id))
        return error_new(ERROR_MALFORMED, "a CUDA fat binary has no id in " ID_SECTION);
    object.id = text_of_view(id);
    object.source = source_in(object.id);
    POOL_PUSH(&objects->all, object);
  }
}
