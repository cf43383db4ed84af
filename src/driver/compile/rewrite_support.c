/* Fits a member of GCC's device libraries into a user's library. Its line information goes, being much of its size. A
 * definition whose name is taken, by the user or by a member from another archive, becomes private to the member. */
#include "driver/compile/rewrite.h"

void rewrite_support(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    if (declaration->kind == PTX_DIRECTIVE && view_is(declaration->name, ".file"))
      ptx_replace(writer, declaration->all);
    if (declaration->linkage == PTX_VISIBLE && table_get(plan->taken_names, declaration->name))
      ptx_replace_token(writer, declaration->all.first);
    for (uint32_t token = declaration->body.first; token < declaration->body.end; token++)
      if (ptx_is(module, token, ".loc"))
        ptx_replace(writer, (struct ptx_range){token, token + 4}); /* file, line and column */
  }
}
