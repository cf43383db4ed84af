/* -fstack-protector, which distributions and Python's build tools turn on, follows a function to the device. There is
 * no guard value there to load, and no return address on the stack to protect, so a constant stands in. */
#include "driver/compile/rewrite.h"

#define LOAD "ld.global.u64 * , [ __stack_chk_guard ]"

enum { LOAD_LENGTH = 6 };

void rewrite_stack_guard(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  for (uint32_t token = 0; token < writer->module->tokens.count; token++)
    if (tokens_match(writer->module, token, LOAD))
      buffer_printf(ptx_replace(writer, (struct ptx_range){token, token + LOAD_LENGTH}), "mov.u64 %.*s,0",
                    VIEW_ARGUMENTS(ptx_text(writer->module, token + 1)));
}
