/* Finds the symbols of an object whose code is PTX. */
#ifndef GPULD_LINK_PTX_OBJECT_H
#define GPULD_LINK_PTX_OBJECT_H

#include "link/library.h"

MUST_CHECK struct error *ptx_object_read(struct object *object, struct view text);

static inline const struct ptx_declaration *ptx_declaration_of(const struct symbol *symbol) {
  return &symbol->object->ptx.declarations.items[symbol->index];
}

/* The symbol that a token names, or null. */
static inline struct symbol *ptx_symbol_at(const struct object *object, size_t token) {
  return ptx_may_be_symbol(&object->ptx, token) ? object_symbol(object, ptx_text(&object->ptx, token)) : NULL;
}

#endif
