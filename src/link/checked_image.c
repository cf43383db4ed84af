/* An image's code is the device library and then each member that runs here, every one after its size in 8 bytes. */
#include "link/checked_image.h"

#include "device/checked/checked.h"
#include "format/text.h"
#include "link/checked_compile.h"
#include "link/resolve.h"

/* The loader gives a definition its name wherever the object's own references go, so it needs no second copy. */
static bool runs_here(const struct member *member) {
  return !member->only && member->object->format == FORMAT_OWN_PTX && member->object->symbols.count;
}

/* CUDA objects may lie beside the rest, as long as nothing here needs them. */
static struct error *check_member(const struct member *member) {
  const struct object *object = member->object;
  if (object->format != FORMAT_OWN_PTX || !object->symbols.count)
    return NULL;
  if (!object->packed_text.size)
    return error_note(error_new(ERROR_NO_CODE,
                                "the checked device cannot run %.*s in %s, which was compiled with -gpu=nochecked",
                                VIEW_ARGUMENTS(object->source), object->library->path),
                      "fix", "compile it again without that flag");
  VECTOR_EACH (const struct symbol, symbol, &object->symbols) {
    const struct symbol *target = member_target(member, symbol);
    if (target && target->object->format != FORMAT_OWN_PTX) {
      struct error *error =
          symbol_error(ERROR_UNSUPPORTED, symbol, "is CUDA code, which the checked device cannot run");
      return error_note(error, "needed by", "%.*s in %s", VIEW_ARGUMENTS(object->source), object->library->path);
    }
  }
  return NULL;
}

static struct error *compile_object(const struct object *object, struct buffer *code) {
  struct buffer text = {0};
  struct error *error = text_unpack(object->packed_text, &text);
  VECTOR_EACH (const struct symbol, symbol, &object->symbols)
    if (symbol->kind == SYMBOL_KERNEL && symbol->defined)
      buffer_printf(&text, "\nSTART(%zu, %.*s)", symbol_number(symbol), VIEW_ARGUMENTS(symbol->name));
  error = error_first(error, buffer_check(&text));
  if (!error)
    error = checked_compile_text(buffer_view(&text), code);
  buffer_free(&text);
  return error_note(error, "needed by", "%.*s in %s", VIEW_ARGUMENTS(object->source), object->library->path);
}

/* With no object, the library. */
static struct error *add_piece(const struct object *object, struct buffer *code) {
  struct buffer piece = {0};
  struct error *error = object ? compile_object(object, &piece) : checked_compile_library(&piece);
  if (!error)
    error = checked_prepare(buffer_view(&piece));
  buffer_add(code, &(uint64_t){piece.size}, sizeof(uint64_t));
  buffer_add_view(code, buffer_view(&piece));
  buffer_free(&piece);
  return error_first(error, buffer_check(code));
}

struct error *checked_image_compile(const struct plan *plan, struct buffer *code) {
  VECTOR_EACH (struct member *, member, &plan->members)
    TRY(check_member(*member));
  VECTOR_EACH (struct member *, member, &plan->members) {
    if (!runs_here(*member))
      continue;
    if (!code->size)
      TRY(add_piece(NULL, code));
    TRY(add_piece((*member)->object, code));
  }
  return NULL;
}

static struct view take_piece(struct view *code) {
  uint64_t size = 0;
  struct view piece = {0};
  if (view_read(*code, 0, &size, sizeof size) && view_slice(*code, sizeof size, size, &piece))
    view_skip(code, sizeof size + size);
  return piece;
}

static struct unit unit_of(const struct plan *plan, const struct member *member, struct view code,
                           struct unit_symbol *symbols) {
  const struct object *object = member->object;
  for (size_t i = 0; i < object->symbols.count; i++)
    symbols[i] =
        (struct unit_symbol){object->symbols.items[i].name,
                             member->targets[i] ? plan_name(plan, member->targets[i]) : NULL, member->names[i]};
  return (struct unit){code, object->source.data, symbols, object->symbols.count};
}

struct error *checked_image_load(const struct plan *plan, struct view code, const struct module_binding *bindings,
                                 size_t binding_count, struct module **module) {
  size_t unit_count = 0, symbol_count = 0;
  VECTOR_EACH (struct member *, member, &plan->members)
    symbol_count += (*member)->object->symbols.count;
  struct unit *units = calloc(plan->members.count + 1, sizeof *units);
  struct unit_symbol *symbols = calloc(symbol_count + 1, sizeof *symbols), *next = symbols;
  struct program *program = NULL;
  struct error *error = units && symbols ? NULL : error_no_memory();
  if (!error) {
    units[unit_count++] = (struct unit){take_piece(&code), .source = "the device library"};
    VECTOR_EACH (struct member *, member, &plan->members) {
      if (runs_here(*member)) {
        units[unit_count++] = unit_of(plan, *member, take_piece(&code), next);
        next += (*member)->object->symbols.count;
      }
    }
    error = checked_load(units, unit_count, bindings, binding_count, &program);
  }
  free(units);
  free(symbols);
  return error ? error : module_of_program(program, module);
}
