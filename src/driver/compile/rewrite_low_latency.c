/* Gives GCC 14's device libgomp the empty pool of driver/link/openmp_support.h, in place of a launch's shared memory.
 */
#include "driver/compile/rewrite.h"
#include "driver/link/openmp_support.h"

void rewrite_low_latency_pool(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  const struct ptx_module *module = writer->module;
  bool has_pool = false;
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    if (view_is(declaration->name, LOW_LATENCY_POOL)) {
      buffer_add_string(ptx_replace(writer, declaration->all), ".extern " EMPTY_POOL_DECLARATION);
      has_pool = true;
    }
    for (uint32_t token = declaration->body.first; has_pool && token < declaration->body.end; token++) {
      if (ptx_is(module, token, LOW_LATENCY_POOL))
        buffer_add_string(ptx_replace_token(writer, token), EMPTY_POOL);
      else if (ptx_is(module, token, "%dynamic_smem_size"))
        buffer_add_string(ptx_replace_token(writer, token), EMPTY_POOL_LIMIT);
    }
  }
}
