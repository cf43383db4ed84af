/* Sets .version and .target. GCC knows few of the GPUs that -gpu= can name, and its libraries are built for one that
 * CUDA has dropped. */
#include "driver/compile/rewrite.h"

void rewrite_target(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    if (declaration->kind != PTX_DIRECTIVE)
      continue;
    size_t operand = declaration->name_token + 1;
    if (view_is(declaration->name, ".version"))
      buffer_printf(ptx_replace_token(writer, operand), "%u.%u", plan->ptx_version / 10, plan->ptx_version % 10);
    else if (view_is(declaration->name, ".target"))
      buffer_printf(ptx_replace_token(writer, operand), "sm_%u", plan->sm);
  }
}
