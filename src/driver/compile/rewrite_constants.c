/* Moves .const variables, and the instructions that reach them, to global memory. Constant memory belongs to one image
 * and holds 64 KiB, while a variable needs one home that every image can address and `update` can write. */
#include "driver/compile/rewrite.h"

void rewrite_constants(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  static const struct {
    const char *from, *to;
  } opcodes[] = {{"ld.const.", "ld.global."}, {"cvta.const.", "cvta.global."}, {"cvta.to.const.", "cvta.to.global."}};
  (void)plan;
  for (size_t token = 0; token < writer->module->tokens.count; token++) {
    struct view word = ptx_text(writer->module, token);
    if (view_is(word, ".const"))
      buffer_add_string(ptx_replace_token(writer, token), ".global");
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
      if (view_starts_with(word, opcodes[i].from) && view_skip(&word, strlen(opcodes[i].from)))
        buffer_printf(ptx_replace_token(writer, token), "%s%.*s", opcodes[i].to, VIEW_ARGUMENTS(word));
  }
}
