#include "cli/model/device_units.h"

#include "cli/model/gcc_image.h"
#include "format/version.h"

#define PAGES_KEPT (8 << 20)
#define LARGEST_EMPTY_UNIT 8192
#define SM_OF_THE_FUTURE 9990 /* which only PTX suits */
#define CUBIN_ABI_WITH_SHIFTED_SM 8

bool binary_is_gpuld_linked(const struct binary *binary) {
  return binary_imports(binary, GPULD_ENTRY);
}

bool binary_is_from_toolkit(const struct binary *binary) {
  static const char *const prefixes[] = {"libcublas",   "libcudnn",      "libcufft",   "libcurand", "libcusolver",
                                         "libcusparse", "libcutensor",   "libcudss",   "libcupti",  "libnccl",
                                         "libnpp",      "libnvjpeg",     "libnvshmem", "libnvperf", "libcuda.so",
                                         "libnvidia-",  "libcheckpoint", "libnvblas"};
  for (size_t i = 0; binary->soname && i < COUNT_OF(prefixes); i++)
    if (text_after(binary->soname, prefixes[i]))
      return true;
  return false;
}

static struct error *add_ptx(struct device_code *code, struct unit unit, struct view text) {
  struct ptx_module module;
  struct error *error = ptx_parse(text, &module);
  if (!error && module.sm) { /* a source with only data directives has no code, and so no target */
    POOL_PUSH(&unit.forms, (struct fatbin_entry){.kind = FATBIN_PTX, .sm = module.sm, .version = module.version});
    POOL_PUSH(&code->units, unit);
  }
  ptx_free(&module);
  return error;
}

static struct error *add_manifest(struct device_code *code, struct view manifest) {
  for (struct device_object object;;) {
    TRY(manifest_next(&manifest, &object));
    if (!object.bytes.size)
      return NULL;
    struct unit unit = {UNIT_GPULD, object.source.data, object.bytes, {0}};
    TRY(add_ptx(code, unit, object.ptx));
  }
}

static struct error *add_fatbins(struct device_code *code, const struct binary *binary, const char *section,
                                 enum unit_kind kind) {
  struct view rest = binary_section(binary, section);
  for (size_t at_last_drop = rest.size;;) {
    struct fatbin fatbin;
    TRY(fatbin_next(&rest, &fatbin));
    if (!fatbin.bytes.size)
      return NULL;
    struct unit unit = {.kind = kind, .bytes = fatbin.bytes};
    for (struct fatbin_entry entry; fatbin_next_entry(&fatbin.entries, &entry);)
      if (entry.kind == FATBIN_CUBIN || entry.kind == FATBIN_PTX || entry.kind == FATBIN_LTO_IR)
        POOL_PUSH(&unit.forms, entry);
    if (unit.forms.count)
      POOL_PUSH(&code->units, unit);
    if (at_last_drop - rest.size > PAGES_KEPT) {
      binary_drop_pages(binary);
      at_last_drop = rest.size;
    }
  }
}

/* Clang's OpenMP puts whole cubins among the file's data, one for each architecture. */
static void add_llvm_images(struct device_code *code, const struct binary *binary) {
  static const char *const sections[] = {".llvm.offloading", ".rodata"};
  struct unit unit = {.kind = UNIT_LLVM_IMAGE};
  for (size_t i = 0; i < COUNT_OF(sections); i++) {
    struct view rest = binary_section(binary, sections[i]);
    for (const char *start; rest.size && (start = memmem(rest.data, rest.size, ELFMAG, SELFMAG)); view_skip(&rest, 1)) {
      Elf64_Ehdr header;
      view_skip(&rest, (size_t)(start - rest.data));
      if (!view_read(rest, 0, &header, sizeof header) || header.e_machine != EM_CUDA)
        continue;
      unsigned shift = header.e_ident[EI_ABIVERSION] >= CUBIN_ABI_WITH_SHIFTED_SM ? 8 : 0;
      POOL_PUSH(&unit.forms, (struct fatbin_entry){.kind = FATBIN_CUBIN, .sm = header.e_flags >> shift & 0xff});
      unit.bytes = rest;
    }
  }
  if (unit.forms.count)
    POOL_PUSH(&code->units, unit);
}

static struct error *add_units(struct device_code *code, const struct binary *binary) {
  struct gcc_image image;
  TRY(version_check_library("it", &binary->elf));
  if (gcc_image_read(binary, &image))
    TRY(add_ptx(code, (struct unit){.kind = UNIT_GCC_IMAGE}, image.ptx));
  if (binary_imports(binary, "__tgt_register_lib"))
    add_llvm_images(code, binary);
  TRY(add_manifest(code, binary_section(binary, MANIFEST_SECTION)));
  TRY(add_fatbins(code, binary, RELOCATABLE_FATBIN_SECTION, UNIT_RELOCATABLE));
  return add_fatbins(code, binary, LINKED_FATBIN_SECTION, UNIT_LINKED);
}

const struct device_code *device_code_of(struct binary *binary) {
  if (binary->device_code)
    return binary->device_code;
  struct device_code *code = binary->device_code = pool_allocate(sizeof *code);
  struct error *error = add_units(code, binary);
  code->damage = error ? text_format("%s", error->message) : NULL;
  error_free(error);
  binary_drop_pages(binary);
  return code;
}

static int compare_architectures(const void *a, const void *b) {
  return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_architectures(struct words *names, const struct unit *unit) {
  VECTOR_EACH (struct fatbin_entry, form, &unit->forms) {
    char name[32];
    const char *kind = form->kind == FATBIN_CUBIN ? "sm" : form->kind == FATBIN_PTX ? "compute" : "lto";
    snprintf(name, sizeof name, "%s_%u%.*s", kind, form->sm, form->suffix != 0, &form->suffix);
    bool known = false;
    VECTOR_EACH (const char *, other, names)
      known |= text_is(*other, name);
    if (!known) {
      POOL_PUSH(names, text_format("%s", name));
      qsort(names->items, names->count, sizeof *names->items, compare_architectures);
    }
  }
}

struct words unit_architectures(const struct unit *unit) {
  struct words names = {0};
  add_architectures(&names, unit);
  return names;
}

struct words device_code_architectures(const struct device_code *code) {
  struct words names = {0};
  VECTOR_EACH (struct unit, unit, &code->units)
    add_architectures(&names, unit);
  return names;
}

static struct error *read_llvm_image(struct view bytes, struct unit_contents *contents) {
  struct cubin cubin;
  struct cubin_symbol symbol;
  TRY(cubin_open(bytes, &cubin));
  for (size_t i = 0; i < cubin.symbols.count; i++)
    if (cubin_symbol_at(&cubin, i, &symbol) && symbol.defined && symbol.kind == CUBIN_KERNEL)
      POOL_PUSH(&contents->kernels, symbol.name.data);
  contents->definitions = contents->kernels.count;
  return NULL;
}

static void read_object(const struct object *object, struct unit_contents *contents) {
  if (object->is_device_runtime)
    return;
  contents->takes_addresses |= object->takes_addresses;
  contents->calls_indirectly |= object->calls_indirectly;
  VECTOR_EACH (struct symbol, symbol, &object->symbols) {
    contents->definitions += symbol->defined;
    if (symbol->defined && symbol->kind == SYMBOL_KERNEL)
      POOL_PUSH(&contents->kernels, text_of_view(symbol->name));
  }
}

struct error *unit_contents(const struct binary *binary, const struct unit *unit, bool prefer_ptx,
                            struct unit_contents *contents) {
  *contents = (struct unit_contents){0};
  struct gcc_image image;
  if (unit->kind == UNIT_LLVM_IMAGE)
    return read_llvm_image(unit->bytes, contents);
  if (unit->kind == UNIT_GCC_IMAGE && gcc_image_read(binary, &image)) {
    *contents =
        (struct unit_contents){.kernels = image.kernels, .definitions = image.kernels.count + image.variable_count};
    return NULL;
  }
  unsigned sm = prefer_ptx ? SM_OF_THE_FUTURE : 0;
  struct library *library;
  struct library_code code = {0};
  *(unit->kind == UNIT_GPULD ? &code.manifest : &code.fatbins) = unit->bytes;
  TRY(library_read("a device object", code, sm, &library));
  VECTOR_EACH (struct object *, object, &library->objects)
    read_object(*object, contents);
  library_release(library);
  return NULL;
}

bool unit_is_empty(const struct binary *binary, const struct unit *unit) {
  if (unit->kind != UNIT_LINKED && unit->kind != UNIT_RELOCATABLE)
    return false;
  VECTOR_EACH (struct fatbin_entry, form, &unit->forms)
    if (form->plain_size > LARGEST_EMPTY_UNIT)
      return false;
  struct unit_contents contents;
  struct error *error = unit_contents(binary, unit, false, &contents);
  bool empty = !error && !contents.definitions;
  error_free(error);
  return empty;
}
