/* The order of search is: the library that ld.so chose, the object's own library, the copy of NVIDIA's device runtime
 * that it carries, and the driver. NVIDIA's linker lets mismatches and duplicates through, so they are checked here. */
#include "link/resolve.h"

#include "base/demangle.h"
#include "link/prototype.h"
#include "link/ptx_object.h"

#include <inttypes.h>

static const char *const kind_names[] = {
    [SYMBOL_KERNEL] = "kernel", [SYMBOL_FUNCTION] = "function", [SYMBOL_VARIABLE] = "variable"};
static const char *const space_names[] = {
    [SPACE_GLOBAL] = "global", [SPACE_CONSTANT] = "constant", [SPACE_SHARED] = "shared", [SPACE_MANAGED] = "managed"};

const char *symbol_kind_name(enum symbol_kind kind) {
  return kind_names[kind];
}

static bool mentions(const struct object *object, struct ptx_range range, const struct symbol *symbol) {
  for (uint32_t token = range.first; token < range.end; token++)
    if (view_equal(ptx_text(&object->ptx, token), symbol->name))
      return true;
  return false;
}

/* The construct that uses a symbol directly, if there is one; else just the object's source. */
static void note_place(struct error *error, const char *label, const struct symbol *symbol, const char *detail) {
  const struct object *object = symbol->object;
  struct kernel_entry entry;
  for (struct view parts = object->parts; !symbol->defined && manifest_next_kernel(&parts, &entry);) {
    const struct symbol *kernel = object_symbol(object, entry.name);
    if (kernel && mentions(object, ptx_declaration_of(kernel)->body, symbol)) {
      error_note(error, label, "%s:%u in %s%s", entry.file.data, entry.line, object->library->path, detail);
      return;
    }
  }
  error_note(error, label, "%.*s in %s%s", VIEW_ARGUMENTS(object->source), object->library->path, detail);
}

struct error *symbol_error(enum error_kind kind, const struct symbol *symbol, const char *problem) {
  struct buffer name = {0};
  demangle(&name, symbol->name);
  struct error *error = error_new(kind, "device %s `%s` %s", kind_names[symbol->kind], buffer_text(&name), problem);
  buffer_free(&name);
  return error;
}

static void note_side(struct error *error, const char *label, const struct symbol *symbol) {
  struct buffer detail = {0};
  if (symbol->kind == SYMBOL_VARIABLE)
    buffer_printf(&detail, ", as a %s variable of %" PRIu64 " bytes", space_names[symbol->space], symbol->size);
  else if (symbol->prototype.size)
    buffer_printf(&detail, ", as a function whose result and parameters have %.*s bytes",
                  VIEW_ARGUMENTS(symbol->prototype));
  else
    buffer_printf(&detail, ", as a %s", kind_names[symbol->kind]);
  note_place(error, label, symbol, buffer_text(&detail));
  buffer_free(&detail);
}

static struct error *conflict(const struct symbol *symbol, const struct symbol *definition, const char *problem,
                              const char *fix) {
  struct error *error = symbol_error(ERROR_LINK, symbol, problem);
  note_side(error, symbol->defined ? "defined in" : "needed by", symbol);
  note_side(error, "defined in", definition);
  return error_note(error, "fix", "%s", fix);
}

static bool has_hidden_group(const struct symbol *routine, const struct symbol *other) {
  return routine->object->format == FORMAT_OWN_PTX && prototype_adds_aggregate(routine->prototype, other->prototype);
}

static struct error *check_agreement(const struct symbol *symbol, const struct symbol *definition) {
  const char *same = "declare it the same way on both sides";
  if (symbol->kind != definition->kind)
    return conflict(symbol, definition, "is defined as something else", same);
  if (symbol->defined && symbol->linkage == LINKAGE_STRONG && symbol->object->library == definition->object->library)
    return conflict(symbol, definition, "is defined twice", "remove one, or make it static or inline");
  if (symbol->kind != SYMBOL_VARIABLE) {
    bool known = symbol->prototype.size && definition->prototype.size;
    bool has_cubin = symbol->object->format == FORMAT_CUBIN || definition->object->format == FORMAT_CUBIN;
    if (!known || (has_cubin ? prototypes_agree_in_size : view_equal)(symbol->prototype, definition->prototype))
      return NULL;
    struct error *error = conflict(symbol, definition, "has mismatched prototypes", same);
    if (has_hidden_group(symbol, definition) || has_hidden_group(definition, symbol))
      error_note(error, "note",
                 "a gang, worker or vector routine has a hidden first parameter; CUDA code can call only `seq`");
    return error;
  }
  if (symbol->space != definition->space)
    return conflict(symbol, definition, "is in conflicting memory spaces", same);
  /* A COMMON block may be longer in one file than in another. */
  bool may_be_shorter = symbol->linkage == LINKAGE_WEAK;
  if (symbol->size && definition->size &&
      (may_be_shorter ? symbol->size > definition->size : symbol->size != definition->size))
    return conflict(symbol, definition, "has conflicting sizes", same);
  return NULL;
}

static struct error *undefined(const struct symbol *symbol, struct scope *scope) {
  struct error *error = symbol_error(ERROR_UNDEFINED_SYMBOL, symbol, "is undefined");
  note_place(error, "needed by", symbol, "");
  scope->explain(scope, symbol->object->library, symbol->name, error);
  return error_note(error, "fix", "link the library that defines it for the device, or load it first with RTLD_GLOBAL");
}

static struct error *search(struct symbol *symbol, struct scope *scope, struct symbol **definition) {
  struct object *object = symbol->object;
  struct library *library = object->library, *provider = NULL;
  *definition = NULL;
  if (!object->is_device_runtime) {
    /* A kernel is launched through its host stub, which ld.so has already chosen. */
    if (symbol->kind != SYMBOL_KERNEL || !symbol->defined)
      TRY(scope->find(scope, library, symbol->name, &provider));
    if (provider)
      *definition = library_definition(&provider->definitions, symbol->name);
    if (!*definition)
      *definition = library_definition(&library->definitions, symbol->name);
  }
  if (!*definition)
    *definition = library_definition(&library->runtime_definitions, symbol->name);
  if (!*definition)
    *definition = library_definition(&library->definitions, symbol->name);
  return NULL;
}

struct error *symbol_resolve(struct symbol *symbol, struct scope *scope, struct symbol **definition) {
  *definition = symbol;
  if (symbol->defined && (symbol->linkage == LINKAGE_LOCAL || nvcc_made_name(symbol->name)))
    return NULL;
  TRY(search(symbol, scope, definition));
  if (*definition)
    return *definition == symbol ? NULL : check_agreement(symbol, *definition);
  bool sized_at_launch = symbol->kind == SYMBOL_VARIABLE && symbol->space == SPACE_SHARED && symbol->size == 0;
  return sized_at_launch || symbol->object->is_device_runtime || name_is_reserved(symbol->name)
             ? NULL
             : undefined(symbol, scope);
}
