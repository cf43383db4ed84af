/* Reads a by-value argument block as a parameter. Through its generic address each field is an ordinary load, which
 * stays in a register for the whole loop; as a parameter it is an operand from the constant bank. */
#include "driver/compile/rewrite.h"

#define SHUFFLE "shfl.sync.idx.b32 * , * , 0 , 31 , 0xffffffff ; "
enum { SHUFFLE_TOKENS = 11, MOVE_TOKENS = 9 };

/* GCC hands a 64-bit register to other lanes in halves: `mov.b64 {a,b},r; shuffles; mov.b64 r,{a,b};`. */
static bool restores_register(const struct ptx_module *module, uint32_t token) {
  if (!tokens_match(module, token - 1, "mov.b64 * , { * , * } ;"))
    return false;
  const char *split = text_format("mov.b64 { %.*s , %.*s } , %.*s ;", VIEW_ARGUMENTS(ptx_text(module, token + 3)),
                                  VIEW_ARGUMENTS(ptx_text(module, token + 5)), VIEW_ARGUMENTS(ptx_text(module, token)));
  return tokens_match(module, token - 1 - MOVE_TOKENS, split) ||
         tokens_match(module, token - 1 - 2 * SHUFFLE_TOKENS - MOVE_TOKENS,
                      text_format("%s " SHUFFLE SHUFFLE "mov.b64", split));
}

/* Whether nothing but the statement at `copy` gives its register a new value. */
static bool is_assigned_once(const struct ptx_module *module, struct ptx_range body, uint32_t copy) {
  for (uint32_t token = body.first; token < body.end; token++) {
    if (token == copy + 1 || !view_equal(ptx_text(module, token), ptx_text(module, copy + 1)))
      continue;
    bool is_read =
        (ptx_is(module, token - 1, ",") && !ptx_is(module, token + 1, "}")) || ptx_is(module, token - 1, "[");
    if (!is_read && !ptx_is(module, token - 2, ".reg") && !restores_register(module, token))
      return false;
  }
  return true;
}

static bool is_plain_load(const struct ptx_module *module, uint32_t token) {
  struct view word = ptx_text(module, token);
  return view_starts_with(word, "ld.") && view_skip(&word, strlen("ld")) && ptx_type_size(word) &&
         (tokens_match(module, token + 1, "* , [ * ] ;") || tokens_match(module, token + 1, "* , [ * + * ] ;"));
}

static void read_parameters(struct ptx_writer *writer, struct ptx_range body) {
  const struct ptx_module *module = writer->module;
  struct table *blocks = pool_table();
  bool by_value = false;
  for (uint32_t token = body.first; token < body.end; token++) {
    by_value |= tokens_match(module, token, "mov.u64 %ar0 , %in_ar0 ; cvta.param.u64 %ar0 , %ar0 ;");
    if (by_value && tokens_match(module, token, "mov.u64 * , %ar0 ;") && is_assigned_once(module, body, token))
      pool_put(blocks, ptx_text(module, token + 1), blocks);
    if (!is_plain_load(module, token) || !table_get(blocks, ptx_text(module, token + 4)))
      continue;
    struct view type = ptx_text(module, token);
    view_skip(&type, strlen("ld"));
    buffer_printf(ptx_replace_token(writer, token), "ld.param%.*s", VIEW_ARGUMENTS(type));
    buffer_add_string(ptx_replace_token(writer, token + 4), "%in_ar0");
  }
}

void rewrite_arguments(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations)
    if (declaration->defines && table_get(plan->kernels_by_name, declaration->name))
      read_parameters(writer, declaration->body);
}
