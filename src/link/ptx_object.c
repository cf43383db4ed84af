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
  *symbol = (struct symbol){.name = declaration->name,
                            .object = object,
                            .kind = kinds[declaration->kind],
                            .linkage = linkages[declaration->linkage],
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

static void find_function_pointers(struct object *object, struct ptx_range body) {
  bool in_call = false;
  for (uint32_t token = body.first; token < body.end; token++) {
    struct view word = ptx_text(&object->ptx, token);
    struct symbol *symbol = in_call ? NULL : ptx_symbol_at(object, token);
    if (symbol && symbol->kind == SYMBOL_FUNCTION)
      object->takes_addresses = symbol->address_is_taken = true;
    else if (view_is(word, ".callprototype") || view_is(word, ".calltargets"))
      object->calls_indirectly = true;
    else if (view_is(word, "call") || view_starts_with(word, "call.") || view_is(word, ";"))
      in_call = word.size > 1;
  }
}

struct error *ptx_object_read(struct object *object, struct view text) {
  TRY(ptx_parse(text, &object->ptx));
  if (!VECTOR_RESERVE(&object->symbols, object->ptx.declarations.count))
    return error_no_memory();
  for (uint32_t i = 0; i < object->ptx.declarations.count; i++)
    if (object->ptx.declarations.items[i].kind != PTX_DIRECTIVE)
      TRY(add_symbol(object, i));
  VECTOR_EACH (struct ptx_declaration, declaration, &object->ptx.declarations)
    if (declaration->kind != PTX_DIRECTIVE)
      find_function_pointers(object, declaration->body);
  return add_prototypes(object);
}
