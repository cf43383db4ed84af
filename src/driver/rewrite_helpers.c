/* Defines acc_on_device and the plugin's gpuld_reduce_* (format/notes.h) in place of their prototypes. Being local to
 * the module, they are inlined by the driver's compiler and never reach the linker. */
#include "driver/rewrite.h"

#define REDUCE_PREFIX "gpuld_reduce_"

/* True for acc_device_current, acc_device_default, acc_device_not_host and acc_device_nvidia. */
static const char on_device[] = ".func (.param .u32 %value_out) acc_on_device (.param .u32 %in_ar0)\n"
                                "{\n"
                                ".reg .u32 %type;\n"
                                ".reg .pred %yes;\n"
                                "ld.param.u32 %type,[%in_ar0];\n"
                                "setp.eq.s32 %yes,%type,-1;\n"
                                "setp.eq.or.s32 %yes,%type,1,%yes;\n"
                                "setp.eq.or.s32 %yes,%type,4,%yes;\n"
                                "setp.eq.or.s32 %yes,%type,5,%yes;\n"
                                "selp.u32 %type,1,0,%yes;\n"
                                "st.param.u32 [%value_out],%type;\n"
                                "ret;\n"
                                "}";

/* In the instructions, `$T` is the type and `$B` its size in bits. */
static const struct reduction {
  const char *operations, *types;
  const char *atomic;  /* does the whole job, or returns early when it can */
  const char *combine; /* the instruction for a compare-and-swap loop, or null */
} reductions[] = {
    {"add", "s32 u32 s64 u64", "red.add.u$B [%total],%part;\n", NULL},
    {"add", "f64", "red.add.f64 [%total],%part;\n", NULL},
    /* This instruction flushes subnormal numbers, which cannot show beside a part of 2^-100 or more. */
    {"add", "f32",
     "abs.f32 %new,%part;\nsetp.ge.f32 %done,%new,0f0D800000;\n@%done red.add.f32 [%total],%part;\n@%done ret;\n",
     "add.f32"},
    {"min max", "s32 u32 s64 u64", "red.$O.$T [%total],%part;\n", NULL},
    {"and or xor", "u32 u64", "red.$O.b$B [%total],%part;\n", NULL},
    {"mul", "s32 u32 s64 u64", "", "mul.lo.$T"},
    {"mul min max", "f32 f64", "", "$O.$T"},
};

static const char reduction_start[] = ".func " REDUCE_PREFIX "$O_$T (.param .u64 %in_ar0, .param .$P$B %in_ar1)\n"
                                      "{\n"
                                      ".reg .u64 %total;\n"
                                      ".reg .b$B %part, %old, %new, %seen;\n"
                                      ".reg .pred %done;\n"
                                      "ld.param.u64 %total,[%in_ar0];\n"
                                      "ld.param.b$B %part,[%in_ar1];\n";

/* Most parts leave a minimum or maximum as it is, and those never contend for it. */
static const char loop_start[] = "ld.volatile.b$B %seen,[%total];\n"
                                 "again:\n"
                                 "mov.b$B %old,%seen;\n";
static const char loop_end[] = " %new,%old,%part;\n"
                               "setp.eq.b$B %done,%new,%old;\n"
                               "@%done ret;\n"
                               "atom.cas.b$B %seen,[%total],%old,%new;\n"
                               "setp.eq.b$B %done,%seen,%old;\n"
                               "@!%done bra again;\n";

/* `$O` is the operation, and `$P` the letter that GCC gives the type in a parameter list. */
static void fill_in(struct buffer *output, const char *text, const char *operation, const char *type) {
  static const char keys[] = "OTBP";
  const char *values[] = {operation, type, type + 1, type[0] == 'f' ? "f" : "u"};
  for (; *text; text++) {
    if (*text == '$')
      buffer_add_string(output, values[strchr(keys, *++text) - keys]);
    else
      buffer_add(output, text, 1);
  }
}

static void define_reduction(struct ptx_writer *writer, const struct ptx_declaration *prototype) {
  struct view rest = prototype->name, first;
  if (!view_skip(&rest, strlen(REDUCE_PREFIX)) || !view_split(&rest, '_', &first))
    return;
  const char *operation = text_of_view(first), *type = text_of_view(rest);
  for (const struct reduction *row = reductions; row < reductions + COUNT_OF(reductions); row++) {
    if (!text_is_among(operation, row->operations) || !text_is_among(type, row->types))
      continue;
    const char *loop = row->combine ? text_format("%s%s%s", loop_start, row->combine, loop_end) : "";
    const char *text = text_format("%s%s%sret;\n}", reduction_start, row->atomic, loop);
    fill_in(ptx_replace(writer, prototype->all), text, operation, type);
  }
}

void rewrite_helpers(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  (void)plan;
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    if (declaration->kind != PTX_FUNCTION || declaration->linkage != PTX_EXTERN)
      continue;
    if (view_is(declaration->name, "acc_on_device"))
      buffer_add_string(ptx_replace(writer, declaration->all), on_device);
    else if (view_starts_with(declaration->name, REDUCE_PREFIX))
      define_reduction(writer, declaration);
  }
}
