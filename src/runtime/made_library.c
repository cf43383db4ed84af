/* A module's code is a few stubs that lead back here, and its data is its library record. Each device function and
 * variable gets a host twin, as under nvcc: the host's copy of an OpenACC loop names it, and would not load without. */
#include "runtime/made_library.h"

#include "base/demangle.h"
#include "base/file.h"
#include "format/shared_object.h"
#include "link/resolve.h"
#include "runtime/failure.h"
#include "runtime/registry.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#define DATA_SYMBOL "gpuld.module"
#define LOOKUP_SYMBOL "gpuld.lookup"

/* All of its markers are this one. */
struct module_data {
  struct library_record *marker;
  struct library_record record;
};

/* What the record and the stubs point to. The imports are followed by their names, and then the fat binary. */
struct module_store {
  struct keepsake keepsake;
  struct library_record *record; /* null until the registry has it, and owns this */
  struct import_record imports[];
};

struct draft {
  const struct library_request *request;
  uint64_t serial;
  struct buffer title;
  struct library *library;
  VECTOR(struct view) imports;
  struct module_store *store;
  const unsigned char *fatbin; /* in the store */
  struct shared_object object;
};

static void on_unload(const struct module_store *store) {
  if (store->record)
    gpuld_library_unload(store->record);
}

static void on_host_call(const char *stub) {
  Dl_info twin = {0};
  struct buffer name = {0};
  demangle(&name, view_of_string(dladdr(stub, &twin) && twin.dli_sname ? twin.dli_sname : "?"));
  struct error *error = error_new(
      ERROR_USAGE, "`%s` was called on the host, but is defined only for the GPU, by a module", buffer_text(&name));
  buffer_free(&name);
  runtime_fail(error_note(error, "fix", "call it from a kernel or a compute construct that runs on a GPU"));
}

static void add_instruction(struct buffer *code, const char *opcode, uintptr_t operand) {
  buffer_add_string(code, opcode);
  buffer_add(code, &operand, sizeof operand);
}

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define MOV_RDI "\x48\xbf"
#define MOV_RAX "\x48\xb8"
#define JMP_RAX "\xff\xe0"

static void add_destructor(struct draft *draft) {
  struct buffer *code = &draft->object.code;
  add_instruction(code, ENDBR64 MOV_RDI, (uintptr_t)draft->store);
  add_instruction(code, MOV_RAX, (uintptr_t)on_unload);
  buffer_add_string(code, JMP_RAX);
}

/* dlsym(RTLD_DEFAULT, name), which finds its caller's scope by the return address. */
static void add_lookup(struct shared_object *object) {
  size_t start = object->code.size;
  /* push rax; mov rsi, rdi; xor edi, edi; mov rax, dlsym; call rax; pop rcx; ret */
  add_instruction(&object->code, ENDBR64 "\x50\x48\x89\xfe\x31\xff" MOV_RAX, (uintptr_t)dlsym);
  buffer_add_string(&object->code, "\xff\xd0\x59\xc3");
  shared_object_export(object, "", view_of_string(LOOKUP_SYMBOL), STT_FUNC, start, object->code.size - start);
}

static void add_twin(struct shared_object *object, const struct symbol *symbol) {
  if (symbol->kind == SYMBOL_VARIABLE) {
    uint64_t start = round_up(object->data_size, SHARED_OBJECT_ALIGNMENT);
    object->data_size = start + symbol->size;
    shared_object_export(object, "", symbol->name, STT_OBJECT, start, symbol->size);
    return;
  }
  size_t start = object->code.size;
  buffer_add_string(&object->code, ENDBR64 "\x48\x8d\x3d\xf5\xff\xff\xff"); /* lea rdi, [start] */
  add_instruction(&object->code, MOV_RAX, (uintptr_t)on_host_call);
  buffer_add_string(&object->code, JMP_RAX);
  shared_object_export(object, "", symbol->name, STT_FUNC, start, object->code.size - start);
}

static bool is_exported(const struct symbol *symbol) {
  return symbol->defined && symbol->linkage != LINKAGE_LOCAL && symbol->kind != SYMBOL_KERNEL &&
         !nvcc_made_name(symbol->name);
}

/* A module's own definitions come first, so that its new code runs while an older module is still about. Only an
 * inline or template variable has to be one with its namesakes. */
static bool is_imported(const struct symbol *symbol) {
  return !symbol->defined || (symbol->linkage == LINKAGE_WEAK && symbol->kind == SYMBOL_VARIABLE);
}

/* Libraries would go on finding the earlier one. The program's handle, unlike RTLD_DEFAULT, pins nothing. */
static struct error *refuse_if_hidden(const struct symbol *symbol) {
  struct buffer name = {0};
  buffer_printf(&name, MARKER_PREFIX "%.*s", VIEW_ARGUMENTS(symbol->name));
  void *program = dlopen(NULL, RTLD_LAZY);
  struct library_record *const *marker = dlsym(program, buffer_text(&name));
  struct loaded *earlier = marker && *marker ? (*marker)->state : NULL;
  struct error *error = earlier ? symbol_error(ERROR_LINK, symbol, "is in the global scope already") : NULL;
  if (error)
    error_note(error, "defined in", "%s", earlier->path);
  dlclose(program);
  buffer_free(&name);
  return error_note(error, "fix", "close that one and each library that calls it, or pass a pointer to the function");
}

static struct error *survey(struct draft *draft, const struct object *object) {
  VECTOR_EACH (struct symbol, symbol, &object->symbols) {
    if (is_imported(symbol))
      TRY(VECTOR_PUSH(&draft->imports, symbol->name));
    if (draft->request->is_global && is_exported(symbol) && symbol->linkage == LINKAGE_STRONG)
      TRY(refuse_if_hidden(symbol));
  }
  return NULL;
}

static int compare_views(const void *a, const void *b) {
  return view_compare(*(const struct view *)a, *(const struct view *)b);
}

static struct error *make_store(struct draft *draft) {
  size_t count = draft->imports.count, size = sizeof *draft->store + count * sizeof(struct import_record);
  VECTOR_EACH (struct view, name, &draft->imports)
    size += sizeof MARKER_PREFIX + name->size;
  if (!(draft->store = calloc(1, size + draft->request->fatbin.size)))
    return error_no_memory();
  if (count)
    qsort(draft->imports.items, count, sizeof(struct view), compare_views);
  char *rest = (char *)(draft->store->imports + count);
  for (size_t i = 0; i < count; i++) {
    draft->store->imports[i].marker_name = rest;
    rest = (char *)mempcpy(stpcpy(rest, MARKER_PREFIX), draft->imports.items[i].data, draft->imports.items[i].size) + 1;
  }
  draft->fatbin = memcpy(rest, draft->request->fatbin.data, draft->request->fatbin.size);
  return NULL;
}

/* ld.so finds a library that is loaded by the name under which it was. The program has none, and is always in scope. */
static struct error *add_needed(struct draft *draft) {
  for (size_t i = 0; i < draft->request->needed_count; i++) {
    struct link_map *needed;
    if (!draft->request->needed[i] || dlinfo(draft->request->needed[i], RTLD_DI_LINKMAP, &needed))
      return error_new(ERROR_USAGE, "library number %zu is not a handle from dlopen", i);
    if (*needed->l_name)
      shared_object_add_name(&draft->object, DT_NEEDED, needed->l_name);
  }
  return NULL;
}

/* An inline function's twin could capture the calls of a library that has the real one. */
static void add_exports(struct shared_object *object, const struct object *code) {
  object->data_size = sizeof(struct module_data);
  shared_object_export(object, "", view_of_string(DATA_SYMBOL), STT_OBJECT, 0, sizeof(struct module_data));
  VECTOR_EACH (struct symbol, symbol, &code->symbols) {
    if (is_exported(symbol))
      shared_object_export(object, MARKER_PREFIX, symbol->name, STT_OBJECT, 0, sizeof(void *));
    if (is_exported(symbol) && symbol->linkage == LINKAGE_STRONG)
      add_twin(object, symbol);
  }
}

/* PTX names all that its machine code does, and is what would be chosen for the newest GPU there could be. */
static struct error *prepare(struct draft *draft) {
  TRY(buffer_check(&draft->title));
  TRY(library_read(draft->title.data, (struct library_code){.fatbins = draft->request->fatbin}, UINT_MAX,
                   &draft->library));
  const struct object *code = draft->library->objects.items[0];
  TRY(survey(draft, code));
  TRY(make_store(draft));
  add_destructor(draft);
  add_lookup(&draft->object);
  add_exports(&draft->object, code);
  shared_object_add_name(&draft->object, DT_SONAME, draft->title.data);
  return add_needed(draft);
}

/* ld.so takes a path that it has seen for the same library, and descriptors are used again. So the serial number is
 * spelt into the path, in binary. It avoids `self`, under which a debugger would read a file of its own. */
static struct error *path_of(int descriptor, uint64_t serial, struct buffer *path) {
  char process[PATH_MAX];
  if (!realpath("/proc/self", process))
    return error_from_errno("cannot read /proc/self");
  buffer_printf(path, "%s/fd", process);
  for (; serial; serial /= 2)
    buffer_add_string(path, serial % 2 ? "/." : "/");
  buffer_printf(path, "/%d", descriptor);
  return buffer_check(path);
}

static struct error *open_file(struct view file, uint64_t serial, void **handle) {
  struct buffer path = {0};
  int descriptor = memfd_create("gpuld-module", MFD_CLOEXEC);
  if (descriptor < 0)
    return error_from_errno("cannot make a file in memory");
  struct error *error = path_of(descriptor, serial, &path);
  if (!error)
    error = file_write(path.data, file);
  if (!error && !(*handle = dlopen(path.data, RTLD_NOW | RTLD_LOCAL)))
    error = error_new(ERROR_OTHER, "cannot load %s", dlerror());
  close(descriptor);
  buffer_free(&path);
  return error;
}

static struct error *enrol(struct draft *draft, void *handle) {
  struct module_data *data = dlsym(handle, DATA_SYMBOL);
  struct loaded *loaded;
  data->marker = &data->record;
  data->record = (struct library_record){.format = GPULD_FORMAT,
                                         .import_count = (uint32_t)draft->imports.count,
                                         .imports = draft->store->imports,
                                         .fatbins_begin = draft->fatbin,
                                         .fatbins_end = draft->fatbin + draft->request->fatbin.size,
                                         .lookup = (void *(*)(const char *))dlsym(handle, LOOKUP_SYMBOL)};
  TRY(registry_find_named(&data->record, draft->title.data, &loaded));
  draft->store->record = &data->record;
  loaded_keep(loaded, &draft->store->keepsake);
  draft->store = NULL;
  if (!draft->request->is_global)
    return NULL;
  /* Only now may other threads find its markers. */
  void *again = dlopen(draft->title.data, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  return again && dlclose(again) == 0 ? NULL : error_new(ERROR_OTHER, "cannot put it in the global scope");
}

struct error *made_library_open(const struct library_request *request, void **handle) {
  static _Atomic uint64_t last_serial;
  struct draft draft = {.request = request, .serial = ++last_serial};
  struct buffer file = {0};
  *handle = NULL;
  buffer_printf(&draft.title, "%s (module %" PRIu64 ")", request->name, draft.serial);
  struct error *error = prepare(&draft);
  if (!error)
    error = shared_object_write(&draft.object, &file);
  if (!error)
    error = open_file(buffer_view(&file), draft.serial, handle);
  if (!error && (error = enrol(&draft, *handle))) {
    dlclose(*handle);
    *handle = NULL;
  }
  free(draft.store);
  buffer_free(&file);
  buffer_free(&draft.title);
  shared_object_free(&draft.object);
  VECTOR_FREE(&draft.imports);
  library_release(draft.library);
  return error;
}
