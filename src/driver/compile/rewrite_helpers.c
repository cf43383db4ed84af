/* Defines acc_on_device, omp_is_initial_device and the plugin's helpers (format/notes.h) in place of their prototypes.
 * Being local to the module, they are inlined by the driver's compiler and never reach the linker. */
#include "driver/compile/rewrite.h"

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

static const struct {
  const char *names, *code;
} numbers[] = {
    {"omp_is_initial_device omp_is_initial_device_", "mov.u32 %a,0;"},
    {"gpuld_thread_number", "mov.u32 %a,%ctaid.x;\nmov.u32 %b,%ntid.y;\nmov.u32 %c,%tid.y;\nmad.lo.u32 %a,%a,%b,%c;\n"
                            "mov.u32 %c,%tid.x;\nmad.lo.u32 %a,%a,32,%c;"},
    {"gpuld_thread_count", "mov.u32 %a,%nctaid.x;\nmov.u32 %b,%ntid.y;\nmul.lo.u32 %a,%a,%b;\nmul.lo.u32 %a,%a,32;"},
};

/* In the instructions, `$T` is the type and `$B` its size in bits. */
static const struct reduction {
  const char *operations, *types;
  const char *atomic;  /* does the whole job, or returns early when it can */
  const char *combine; /* the instruction for a compare-and-swap loop, or null */
  const char *step;    /* the instruction that combines two parts */
} reductions[] = {
    {"add", "s32 u32 s64 u64", "red.add.u$B [%total],%part;\n", NULL, "add.$T"},
    {"add", "f64", "red.add.f64 [%total],%part;\n", NULL, "add.$T"},
    /* This instruction flushes subnormal numbers, which cannot show beside a part of 2^-100 or more. */
    {"add", "f32",
     "abs.f32 %new,%part;\nsetp.ge.f32 %done,%new,0f0D800000;\n@%done red.add.f32 [%total],%part;\n@%done ret;\n",
     "add.f32", "add.$T"},
    {"min max", "s32 u32 s64 u64", "red.$O.$T [%total],%part;\n", NULL, "$O.$T"},
    {"and or xor", "u32 u64", "red.$O.b$B [%total],%part;\n", NULL, "$O.b$B"},
    {"mul", "s32 u32 s64 u64", "", "mul.lo.$T", "mul.lo.$T"},
    {"mul min max", "f32 f64", "", "$O.$T", "$O.$T"},
};

static const char reduction_start[] = " (.param .u64 %in_ar0, .param .$P$B %in_ar1)\n"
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

/* Leaves the warp's total on lane 0, and sends the other lanes back. */
static const char *combine_lanes(const struct reduction *row, const char *type) {
  struct buffer text = {0};
  buffer_add_string(&text, ".reg .u32 %low, %high;\n");
  for (int distance = 16; distance; distance /= 2) {
    const char *shuffle = text_format("%d,31,0xffffffff;\n", distance);
    if (text_is(type + 1, "32"))
      buffer_printf(&text, "shfl.sync.bfly.b32 %%new,%%part,%s", shuffle);
    else
      buffer_printf(&text,
                    "mov.b64 {%%low,%%high},%%part;\nshfl.sync.bfly.b32 %%low,%%low,%s"
                    "shfl.sync.bfly.b32 %%high,%%high,%smov.b64 %%new,{%%low,%%high};\n",
                    shuffle, shuffle);
    buffer_printf(&text, "%s %%part,%%part,%%new;\n", row->step);
  }
  buffer_add_string(&text, "mov.u32 %low,%laneid;\nsetp.ne.u32 %done,%low,0;\n@%done ret;\n");
  return pool_keep(&text).data;
}

static void define_reduction(struct ptx_writer *writer, const struct ptx_declaration *prototype) {
  struct view rest = prototype->name, first;
  if (!view_skip(&rest, strlen(REDUCE_PREFIX)) || !view_split(&rest, '_', &first))
    return;
  bool by_warp = view_is(first, "warp") && view_split(&rest, '_', &first);
  const char *operation = text_of_view(first), *type = text_of_view(rest);
  for (const struct reduction *row = reductions; row < reductions + COUNT_OF(reductions); row++) {
    if (!text_is_among(operation, row->operations) || !text_is_among(type, row->types))
      continue;
    const char *loop = row->combine ? text_format("%s%s%s", loop_start, row->combine, loop_end) : "";
    const char *text = text_format(".func %.*s%s%s%s%sret;\n}", VIEW_ARGUMENTS(prototype->name), reduction_start,
                                   by_warp ? combine_lanes(row, type) : "", row->atomic, loop);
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
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
      if (text_is_among(text_of_view(declaration->name), numbers[i].names))
        buffer_printf(
            ptx_replace(writer, declaration->all),
            ".func (.param .u32 %%out) %.*s\n{\n.reg .u32 %%a, %%b, %%c;\n%s\nst.param.u32 [%%out],%%a;\nret;\n}",
            VIEW_ARGUMENTS(declaration->name), numbers[i].code);
  }
}
