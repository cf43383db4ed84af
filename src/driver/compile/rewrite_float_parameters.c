/* Declares floating-point parameters as plain bits, as nvcc does. The device linker compares prototypes by type, so
 * without this a `double` cannot pass between GCC's code and nvcc's. */
#include "driver/compile/rewrite.h"

void rewrite_float_parameters(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  for (size_t token = 0; token < writer->module->tokens.count; token++) {
    if (tokens_match(writer->module, token, ".param .f32"))
      buffer_add_string(ptx_replace_token(writer, token + 1), ".b32");
    else if (tokens_match(writer->module, token, ".param .f64"))
      buffer_add_string(ptx_replace_token(writer, token + 1), ".b64");
  }
}
