/* Defines the libm functions that are one instruction on a GPU, in place of their prototypes. GCC leaves them to
 * newlib's portable code, which classifies each operand with integer arithmetic. All are exact and set no errno. */
#include "driver/compile/rewrite.h"

/* The name for `float` ends in `f`, and its types in 32. */
static const struct function {
  const char *name, *opcode;
  bool binary;
} functions[] = {
    {"fmin", "min", true},           {"fmax", "max", true},       {"floor", "cvt.rmi", false},
    {"ceil", "cvt.rpi", false},      {"trunc", "cvt.rzi", false}, {"rint", "cvt.rni", false},
    {"nearbyint", "cvt.rni", false},
};

static void define(struct ptx_writer *writer, const struct ptx_declaration *prototype, const struct function *function,
                   const char *type) {
  const char *name = text_of_view(prototype->name);
  const char *parameters = text_format(function->binary ? ".param %1$s * , .param %1$s * )" : ".param %s * )", type);
  if (!tokens_match(writer->module, prototype->all.first,
                    text_format(".extern .func ( .param %s * ) * ( %s", type, parameters)))
    return;
  struct buffer *text = ptx_replace(writer, prototype->all);
  buffer_printf(text, ".func (.param %s %%value_out) %s (.param %s %%in_ar0", type, name, type);
  if (function->binary)
    buffer_printf(text, ", .param %s %%in_ar1", type);
  buffer_printf(text, ")\n{\n.reg %1$s %%a, %%b;\nld.param%1$s %%a,[%%in_ar0];\n", type);
  if (function->binary)
    buffer_printf(text, "ld.param%1$s %%b,[%%in_ar1];\n%2$s%1$s %%a,%%a,%%b;\n", type, function->opcode);
  else
    buffer_printf(text, "%2$s%1$s%1$s %%a,%%a;\n", type, function->opcode);
  buffer_printf(text, "st.param%s [%%value_out],%%a;\nret;\n}", type);
}

void rewrite_math(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    for (size_t i = 0; declaration->linkage == PTX_EXTERN && i < COUNT_OF(functions); i++) {
      struct view suffix = declaration->name;
      if (view_starts_with(suffix, functions[i].name) && view_skip(&suffix, strlen(functions[i].name)) &&
          (!suffix.size || view_is(suffix, "f")))
        define(writer, declaration, &functions[i], suffix.size ? ".f32" : ".f64");
    }
  }
}
