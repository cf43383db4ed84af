/* Carries out -gpu=nofma, flushz and fastmath, which in PTX are modifiers on each instruction. An explicit rounding
 * mode is what stops the driver's compiler from fusing a multiplication with an addition. */
#include "driver/compile/rewrite.h"

#define FUSABLE "add sub mul"
#define APPROXIMABLE "div.rn sqrt.rn"
#define FLUSHABLE "add sub mul fma div sqrt rsqrt rcp abs neg min max setp sin cos lg2 ex2"

void rewrite_arithmetic(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  if (!plan->approximate && !plan->never_fuse && !plan->flush_to_zero)
    return;
  for (size_t token = 0; token < writer->module->tokens.count; token++) {
    struct view word = ptx_text(writer->module, token), rest = word, first;
    bool single = view_ends_with(word, ".f32");
    if ((!single && !view_ends_with(word, ".f64")) || !view_split(&rest, '.', &first) || !first.size)
      continue;
    const char *name = text_of_view(first), *opcode = text_of_view(view_of(word.data, word.size - strlen(".f32")));
    if (plan->never_fuse && text_is_among(opcode, FUSABLE))
      opcode = text_format("%s.rn", name);
    if (plan->approximate && single && text_is_among(opcode, APPROXIMABLE))
      opcode = text_format("%s.approx", name);
    bool flushes = plan->flush_to_zero && single && text_is_among(name, FLUSHABLE) && !strstr(opcode, ".ftz");
    buffer_printf(ptx_replace_token(writer, token), "%s%s%s", opcode, flushes ? ".ftz" : "", single ? ".f32" : ".f64");
  }
}
