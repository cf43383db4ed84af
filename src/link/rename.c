#include "link/rename.h"

#include "format/cubin_edit.h"
#include "link/assertion.h"
#include "link/ptx_object.h"

/* A static variable becomes global, so that a second copy of its object in the image shares it. */
static enum symbol_linkage linkage_in_image(const struct member *member, const struct symbol *symbol) {
  if (!symbol->defined || (symbol->linkage == LINKAGE_LOCAL && !symbol_has_home(symbol)))
    return symbol->linkage;
  return member_supplies(member, symbol) ? LINKAGE_STRONG : LINKAGE_WEAK;
}

static struct error *rename_cubin(const struct plan *plan, const struct member *member, struct buffer *code) {
  static const unsigned bindings[] = {
      [LINKAGE_LOCAL] = STB_LOCAL, [LINKAGE_STRONG] = STB_GLOBAL, [LINKAGE_WEAK] = STB_WEAK};
  const struct object *object = member->object;
  struct table by_name = {0};
  struct cubin_change *changes = calloc(object->symbols.count, sizeof *changes);
  struct error *error = changes ? NULL : error_no_memory();
  for (size_t i = 0; !error && i < object->symbols.count; i++) {
    const struct symbol *symbol = &object->symbols.items[i];
    changes[i] =
        (struct cubin_change){cuda_member_name(plan, member, symbol).data, bindings[linkage_in_image(member, symbol)]};
    error = table_put(&by_name, symbol->name, &changes[i]);
  }
  if (!error)
    error = cubin_rename(buffer_view(&object->code), &by_name, code);
  if (!error)
    cubin_call_plainly(code, ASSERTION_STAND_IN);
  table_free(&by_name);
  free(changes);
  return error;
}

static void rewrite_linkage(struct ptx_writer *writer, const struct member *member,
                            const struct ptx_declaration *declaration) {
  const struct symbol *symbol = declaration->kind == PTX_DIRECTIVE || declaration->kind == PTX_ALIAS
                                    ? NULL
                                    : object_symbol(member->object, declaration->name);
  if (!symbol || !symbol->defined || declaration->linkage == PTX_EXTERN || nvcc_made_name(symbol->name))
    return;
  enum symbol_linkage linkage = linkage_in_image(member, symbol);
  uint32_t first = declaration->all.first;
  if (linkage != LINKAGE_LOCAL)
    buffer_add_string(ptx_replace(writer, (struct ptx_range){first, first + (declaration->linkage != PTX_LOCAL)}),
                      linkage == LINKAGE_STRONG ? ".visible " : ".weak ");
}

/* In debugging sections, names follow a type, on lines that have no semicolon. */
static const struct symbol *symbol_at(const struct object *object, const struct ptx_declaration *declaration,
                                      uint32_t token) {
  if (declaration->kind == PTX_DIRECTIVE)
    return ptx_is(&object->ptx, token - 1, ".b64") ? object_symbol(object, ptx_text(&object->ptx, token)) : NULL;
  return ptx_symbol_at(object, token);
}

static struct error *rename_ptx(const struct plan *plan, const struct member *member, struct buffer *code) {
  const struct object *object = member->object;
  struct ptx_writer writer = {&object->ptx, code, 0};
  VECTOR_EACH (struct ptx_declaration, declaration, &object->ptx.declarations) {
    rewrite_linkage(&writer, member, declaration);
    for (uint32_t token = declaration->all.first; token < declaration->all.end; token++) {
      const struct symbol *symbol = symbol_at(object, declaration, token);
      if (symbol && !nvcc_made_name(symbol->name))
        buffer_add_view(ptx_replace_token(&writer, token), cuda_member_name(plan, member, symbol));
    }
  }
  ptx_finish(&writer);
  return buffer_check(code);
}

struct error *rename_cuda_object(const struct plan *plan, const struct member *member, struct buffer *code) {
  const struct object *object = member->object;
  if (!object->is_device_runtime)
    return (object->format == FORMAT_CUBIN ? rename_cubin : rename_ptx)(plan, member, code);
  buffer_add_view(code, buffer_view(&object->code));
  return buffer_check(code);
}
