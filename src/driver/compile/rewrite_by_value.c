/* Makes a kernel take its argument block itself, so that a launch allocates and copies nothing.
 *
 *     .entry k (.param .u64 %in_ar0)      .entry k (.param .align 16 .b8 %in_ar0[SIZE])
 *     ld.param.u64 %ar0,[%in_ar0];        mov.u64 %ar0,%in_ar0; cvta.param.u64 %ar0,%ar0;
 *
 * The body goes on reading the block through a generic address, and never writes to it. */
#include "driver/compile/rewrite.h"
#include "format/records.h"

#define PARAMETER ".param .u64 %in_ar0 )"
#define LOAD "ld.param.u64 %ar0 , [ %in_ar0 ] ;"

enum { LOAD_LENGTH = 7, PARAMETER_IN_LOAD = 4 };

static bool only_loads_parameter(const struct ptx_module *module, const struct ptx_declaration *kernel) {
  for (uint32_t token = kernel->body.first; token < kernel->body.end; token++)
    if (ptx_is(module, token, "%in_ar0") && !tokens_match(module, token - PARAMETER_IN_LOAD, LOAD))
      return false;
  return tokens_match(module, kernel->parameters.first, PARAMETER);
}

void rewrite_by_value(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  if (plan->is_openmp) /* rewrite_openmp writes those entries whole */
    return;
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    struct planned_kernel *kernel = table_get(plan->kernels_by_name, declaration->name);
    if (kernel && declaration->defines && kernel->entry.block_size &&
        kernel->entry.block_size <= KERNEL_PARAMETER_LIMIT && only_loads_parameter(module, declaration))
      kernel->entry.flags |= KERNEL_BY_VALUE;
  }
  /* A prototype comes before the body that decides. */
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    const struct planned_kernel *kernel = table_get(plan->kernels_by_name, declaration->name);
    if (!kernel || !(kernel->entry.flags & KERNEL_BY_VALUE))
      continue;
    buffer_printf(ptx_replace(writer, declaration->parameters), ".param .align 16 .b8 %%in_ar0[%u]",
                  kernel->entry.block_size);
    for (uint32_t token = declaration->body.first; token < declaration->body.end; token++)
      if (tokens_match(module, token, LOAD))
        buffer_add_string(ptx_replace(writer, (struct ptx_range){token, token + LOAD_LENGTH}),
                          "mov.u64 %ar0,%in_ar0;\ncvta.param.u64 %ar0,%ar0;");
  }
}
