/* gfortran declares libgfortran's numeric matmul with three parameters and calls it with six. The offload compiler
 * then drops the last three from the call, and stores them on a %stack that it may never have declared. They offer
 * the function a BLAS, which the device does not have, so they become zeros. */
#include "driver/compile/rewrite.h"

#define THREE_PARAMETERS ".param .u64 * , .param .u64 * , .param .u64 * )"
#define THREE_ARGUMENTS "call * , ( * , * , * )"

enum { CALL_CLOSER = 9 };

static const char stack[] = ".local .align 8 .b8 %stack_ar[16];\n"
                            ".reg .u64 %stack;\n"
                            "cvta.local.u64 %stack,%stack_ar;\n";

static const char no_blas[] = ".param .u32 %out_arg4;\nst.param.u32 [%out_arg4],0;\n"
                              ".param .u32 %out_arg5;\nst.param.u32 [%out_arg5],0;\n"
                              ".param .u64 %out_arg6;\nst.param.u64 [%out_arg6],0;\n";

static bool is_numeric_matmul(struct view name) {
  return view_starts_with(name, "_gfortran_matmul_") && !view_starts_with(name, "_gfortran_matmul_l");
}

static bool is_short_call(const struct ptx_module *module, uint32_t token) {
  return is_numeric_matmul(ptx_text(module, token + 1)) && tokens_match(module, token, THREE_ARGUMENTS);
}

static void mend_calls(struct ptx_writer *writer, struct ptx_range body) {
  bool calls = false, has_stack = false;
  for (uint32_t token = body.first; token < body.end; token++) {
    calls |= is_short_call(writer->module, token);
    has_stack |= tokens_match(writer->module, token, ".reg .u64 %stack");
  }
  if (calls && !has_stack)
    buffer_add_string(ptx_insert_before(writer, body.first), stack);
  for (uint32_t token = body.first; token < body.end && calls; token++) {
    if (!is_short_call(writer->module, token))
      continue;
    buffer_add_string(ptx_insert_before(writer, token), no_blas);
    buffer_add_string(ptx_insert_before(writer, token + CALL_CLOSER), ",%out_arg4,%out_arg5,%out_arg6");
  }
}

void rewrite_matmul(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    if (is_numeric_matmul(declaration->name) &&
        tokens_match(writer->module, declaration->parameters.first, THREE_PARAMETERS))
      buffer_add_string(ptx_insert_before(writer, declaration->parameters.end),
                        ", .param .u32 %in_ar3, .param .u32 %in_ar4, .param .u64 %in_ar5");
    mend_calls(writer, declaration->body);
  }
}
