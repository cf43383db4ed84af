/* Replaces the entry that GCC writes for a target region, which sets up a warp's state and calls NAME$impl through the
 * device's OpenMP library.
 *
 * In the OpenMP flavour the new entry does the same with the parameters of KERNEL_OPENMP. In the plain flavour the
 * region is flat (plugin/openmp/flat.cc), so NAME$impl itself becomes the kernel. */
#include "base/settings.h"
#include "driver/compile/rewrite.h"
#include "driver/link/openmp_support.h"
#include "format/records.h"

#include <inttypes.h>

#define BODY_SUFFIX "$impl"
#define LIBRARY_STATE "gomp_nvptx_main __nvptx_stacks __nvptx_uni"

enum { OTHER_PARAMETERS_SIZE = 32, SIMD_FRAMES_SIZE = 1024 };

static const char declarations[] = "\n.extern .shared .u64 __nvptx_stacks[32];\n"
                                   ".extern .shared .u32 __nvptx_uni[32];\n"
                                   ".extern .shared .u64 " TEAM_STATE "[4];\n"
                                   ".extern .func gomp_nvptx_main (.param .u64 %in_ar0, .param .u64 %in_ar1);\n";

/* A team's memory is its heap, then its threads' stacks, which grow downwards. The library's first act is a barrier. */
static const char entry[] = ".entry %s (%s, .param .u64 %%in_stacks, .param .u64 %%in_size, .param .u32 %%in_device)\n"
                            "{\n"
                            ".reg .u32 %%warp, %%warps, %%team;\n"
                            ".reg .u64 %%heap, %%size, %%bytes, %%count, %%slot, %%block, %%body;\n"
                            ".reg .pred %%first;\n"
                            "mov.u32 %%warp,%%tid.y;\n"
                            "mov.u32 %%warps,%%ntid.y;\n"
                            "mov.u32 %%team,%%ctaid.x;\n"
                            "ld.param.u64 %%heap,[%%in_stacks];\n"
                            "ld.param.u64 %%size,[%%in_size];\n"
                            "cvt.u64.u32 %%count,%%warps;\n"
                            "mad.lo.u64 %%bytes,%%count,%%size,%u;\n"
                            "cvt.u64.u32 %%count,%%team;\n"
                            "mad.lo.u64 %%heap,%%count,%%bytes,%%heap;\n"
                            "setp.eq.u32 %%first,%%warp,0;\n"
                            "ld.param.u32 %%team,[%%in_device];\n"
                            "@%%first st.shared.u64 [" TEAM_STATE TEAM_HEAP "],%%heap;\n"
                            "@%%first st.shared.u64 [" TEAM_STATE TEAM_HEAP_USE "],0;\n"
                            "@%%first st.shared.u32 [" TEAM_STATE TEAM_DEVICE "],%%team;\n"
                            "cvt.u64.u32 %%count,%%warp;\n"
                            "mad.lo.u64 %%bytes,%%count,%%size,%%size;\n"
                            "add.u64 %%bytes,%%bytes,%u;\n"
                            "add.u64 %%bytes,%%bytes,%%heap;\n"
                            "mov.u64 %%slot,__nvptx_stacks;\n"
                            "mad.wide.u32 %%slot,%%warp,8,%%slot;\n"
                            "st.shared.u64 [%%slot],%%bytes;\n"
                            "mov.u64 %%slot,__nvptx_uni;\n"
                            "mad.wide.u32 %%slot,%%warp,4,%%slot;\n"
                            "st.shared.u32 [%%slot],0;\n"
                            "%s\n"
                            "mov.u64 %%body,%s" BODY_SUFFIX ";\n"
                            "{\n"
                            ".param .u64 %%function;\n"
                            ".param .u64 %%data;\n"
                            "st.param.u64 [%%function],%%body;\n"
                            "st.param.u64 [%%data],%%block;\n"
                            "call.uni gomp_nvptx_main,(%%function,%%data);\n"
                            "}\n"
                            "ret;\n"
                            "}";

static void write_entry(struct buffer *text, struct kernel_entry *kernel) {
  const char *name = text_of_view(kernel->name);
  bool by_value = !setting_disables("by-value") && kernel->block_size &&
                  kernel->block_size <= KERNEL_PARAMETER_LIMIT - OTHER_PARAMETERS_SIZE;
  kernel->flags |= by_value ? KERNEL_BY_VALUE : 0;
  buffer_printf(
      text, entry, name,
      by_value ? text_format(".param .align 16 .b8 %%in_block[%u]", kernel->block_size) : ".param .u64 %in_block",
      OPENMP_TEAM_HEAP, OPENMP_TEAM_HEAP,
      by_value ? "mov.u64 %block,%in_block;\ncvta.param.u64 %block,%block;" : "ld.param.u64 %block,[%in_block];", name);
}

static const struct planned_kernel *kernel_with_body(const struct rewrite_plan *plan, struct view function) {
  if (!view_ends_with(function, BODY_SUFFIX))
    return NULL;
  return table_get(plan->kernels_by_name, view_of(function.data, function.size - strlen(BODY_SUFFIX)));
}

void rewrite_openmp(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    struct planned_kernel *kernel = table_get(plan->kernels_by_name, declaration->name);
    const struct planned_kernel *owner = kernel_with_body(plan, declaration->name);
    bool is_library_state =
        declaration->linkage == PTX_EXTERN && text_is_among(text_of_view(declaration->name), LIBRARY_STATE);
    if (plan->is_openmp && declaration->kind == PTX_DIRECTIVE && view_is(declaration->name, ".address_size"))
      buffer_add_string(ptx_insert_before(writer, declaration->all.end), declarations);
    else if (is_library_state || (kernel && kernel->is_flat))
      ptx_replace(writer, declaration->all);
    else if (kernel && plan->is_openmp)
      write_entry(ptx_replace(writer, declaration->all), &kernel->entry);
    else if (owner && owner->is_flat)
      buffer_printf(ptx_replace(writer, (struct ptx_range){declaration->all.first, declaration->name_token + 1}),
                    ".entry %.*s", VIEW_ARGUMENTS(owner->entry.name));
  }
}

static bool calls_more_than_openmp(const struct ptx_module *module, uint32_t token) {
  if (!ptx_is(module, token, "call"))
    return false;
  struct view callee = ptx_text(module, token + (ptx_is(module, token + 1, "(") ? 5 : 1));
  return !view_starts_with(callee, "omp_") && !view_starts_with(callee, "GOMP_");
}

/* In a `simd` loop each lane's variables, and the frames of what it calls, lie in the array %simtstack_ar. If the
 * function makes any call, GCC gives that array 128 bytes whatever it has to hold. */
void rewrite_simd_stacks(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    uint64_t variables = 0, frames = 0, size;
    for (uint32_t token = declaration->body.first; plan->is_openmp && token < declaration->body.end; token++) {
      if (tokens_match(module, token, "%simtstack_ar + * ; sub.u64 * , * , * ;") &&
          view_to_number(ptx_text(module, token + 9), &size) && size > variables)
        variables = size;
      frames = calls_more_than_openmp(module, token) ? SIMD_FRAMES_SIZE : frames;
    }
    for (uint32_t token = declaration->body.first; variables + frames && token < declaration->body.end; token++)
      if (ptx_is(module, token, "%simtstack_ar") && view_to_number(ptx_text(module, token + 2), &size))
        buffer_printf(ptx_replace_token(writer, token + 2), "%" PRIu64, size + round_up(variables, 8) + frames);
  }
}

/* A twin shares the variables that GCC lists. The offload compiler numbers the rest, such as strings, afresh. */
void rewrite_twin_literals(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  struct table *literals = pool_table();
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations)
    if (plan->shared_variables && declaration->kind == PTX_VARIABLE && declaration->linkage == PTX_LOCAL &&
        !table_get(plan->shared_variables, declaration->name))
      pool_put(literals, declaration->name, declaration);
  for (size_t token = 0; plan->shared_variables && token < module->tokens.count; token++)
    if (table_get(literals, ptx_text(module, token)))
      buffer_printf(ptx_replace_token(writer, token), "%.*s$plain", VIEW_ARGUMENTS(ptx_text(module, token)));
}

/* Points the library's team.o, which both takes and frees each team's record, at the team's own heap. */
void rewrite_team_heap(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  bool starts_teams = false;
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations)
    starts_teams |= plan->is_openmp && declaration->defines && view_is(declaration->name, "gomp_new_team");
  for (size_t token = 0; starts_teams && token < module->tokens.count; token++) {
    if (ptx_is(module, token, "gomp_malloc"))
      buffer_add_string(ptx_replace_token(writer, token), TEAM_ALLOCATE);
    else if (ptx_is(module, token, "__nvptx_free"))
      buffer_add_string(ptx_replace_token(writer, token), TEAM_FREE);
  }
}
