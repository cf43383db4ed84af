#include "link/ptx_object.h"

#include "link/prototype.h"

static const enum symbol_linkage linkages[] = {[PTX_LOCAL] = LINKAGE_LOCAL,
                                               [PTX_VISIBLE] = LINKAGE_STRONG,
                                               [PTX_WEAK] = LINKAGE_WEAK,
                                               [PTX_COMMON] = LINKAGE_WEAK,
                                               [PTX_EXTERN] = LINKAGE_STRONG};

static const enum symbol_kind kinds[] = {[PTX_KERNEL] = SYMBOL_KERNEL,
                                         [PTX_FUNCTION] = SYMBOL_FUNCTION,
                                         [PTX_VARIABLE] = SYMBOL_VARIABLE,
                                         [PTX_ALIAS] = SYMBOL_FUNCTION};

static enum symbol_space space_of(const struct ptx_declaration *declaration) {
  if (declaration->managed)
    return SPACE_MANAGED;
  return declaration->space == PTX_CONST    ? SPACE_CONSTANT
         : declaration->space == PTX_SHARED ? SPACE_SHARED
                                            : SPACE_GLOBAL;
}

/* A name may be declared several times; the symbol stands for its definition if it has one. */
static struct error *add_symbol(struct object *object, uint32_t index) {
  const struct ptx_declaration *declaration = &object->ptx.declarations.items[index];
  struct symbol *symbol = object_symbol(object, declaration->name);
  if (symbol && declaration->kind == PTX_ALIAS)
    symbol->defined = true;
  if (declaration->kind == PTX_ALIAS || (symbol && !declaration->defines))
    return NULL;
  if (!symbol) {
    symbol = &object->symbols.items[object->symbols.count++];
    TRY(table_put(&object->symbols_by_name, declaration->name, symbol));
  }
  /* A region's kernel is launched only through its own object's site, but clang cannot print one as static. */
  bool is_region = declaration->kind == PTX_KERNEL && object->format == FORMAT_OWN_PTX;
  *symbol = (struct symbol){.name = declaration->name,
                            .object = object,
                            .kind = kinds[declaration->kind],
                            .linkage = is_region ? LINKAGE_LOCAL : linkages[declaration->linkage],
                            .space = space_of(declaration),
                            .defined = declaration->defines,
                            .size = declaration->size,
                            .index = index};
  return NULL;
}

static struct error *add_prototypes(struct object *object) {
  VECTOR_EACH (struct symbol, symbol, &object->symbols) {
    if (symbol->kind == SYMBOL_FUNCTION)
      prototype_of_ptx(&object->prototypes, &object->ptx, ptx_declaration_of(symbol)->results,
                       ptx_declaration_of(symbol)->parameters);
    buffer_extend(&object->prototypes, 1);
  }
  TRY(buffer_check(&object->prototypes));
  struct view rest = buffer_view(&object->prototypes);
  VECTOR_EACH (struct symbol, symbol, &object->symbols)
    view_split(&rest, 0, &symbol->prototype);
  return NULL;
}

/* `named_by` has, for each symbol, the last one that named it. */
static struct error *read_body(struct object *object, struct symbol *owner, const struct symbol **named_by) {
  struct ptx_range body = ptx_declaration_of(owner)->body;
  bool in_call = false;
  owner->mentions.first = (uint32_t)object->mentions.count;
  for (uint32_t token = body.first; token < body.end; token++) {
    struct view word = ptx_text(&object->ptx, token);
    struct symbol *symbol = ptx_symbol_at(object, token);
    if (symbol && named_by[symbol_number(symbol)] != owner) {
      named_by[symbol_number(symbol)] = owner;
      TRY(VECTOR_PUSH(&object->mentions, (const struct symbol *)symbol));
    }
    if (symbol && symbol->kind == SYMBOL_FUNCTION && !in_call)
      object->takes_addresses = owner->uses_pointers = symbol->address_is_taken = true;
    else if (view_is(word, ".callprototype") || view_is(word, ".calltargets"))
      object->calls_indirectly = owner->uses_pointers = true;
    else if (view_is(word, "call") || view_starts_with(word, "call.") || view_is(word, ";"))
      in_call = word.size > 1;
  }
  owner->mentions.end = (uint32_t)object->mentions.count;
  return NULL;
}

static struct error *read_bodies(struct object *object) {
  const struct symbol **named_by = calloc(object->symbols.count + 1, sizeof *named_by);
  struct error *error = named_by ? NULL : error_no_memory();
  for (size_t i = 0; !error && i < object->symbols.count; i++)
    error = read_body(object, &object->symbols.items[i], named_by);
  free(named_by);
  return error;
}

struct error *ptx_object_read(struct object *object, struct view text) {
  TRY(ptx_parse(text, &object->ptx));
  if (!VECTOR_RESERVE(&object->symbols, object->ptx.declarations.count))
    return error_no_memory();
  for (uint32_t i = 0; i < object->ptx.declarations.count; i++)
    if (object->ptx.declarations.items[i].kind != PTX_DIRECTIVE)
      TRY(add_symbol(object, i));
  TRY(read_bodies(object));
  return add_prototypes(object);
}
