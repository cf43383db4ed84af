/* Lets several gangs share a block. GCC's usual gang is one warp in a block of its own, and a multiprocessor holds too
 * few blocks to be filled by those. When nothing in a kernel belongs to the block as a whole, each warp along y can be
 * a gang instead, and the launch may choose any ntid.y. */
#include "driver/compile/rewrite.h"
#include "format/notes.h"

enum { WARP_SIZE = 32 };

static const char prologue[] = ".reg .u32 %gang, %gangs;\n"
                               "{\n"
                               ".reg .u32 %row, %rows;\n"
                               "mov.u32 %row,%tid.y;\n"
                               "mov.u32 %rows,%ntid.y;\n"
                               "mov.u32 %gang,%ctaid.x;\n"
                               "mov.u32 %gangs,%nctaid.x;\n"
                               "mad.lo.u32 %gang,%gang,%rows,%row;\n"
                               "mul.lo.u32 %gangs,%gangs,%rows;\n"
                               "}\n";

static const char *replacement_for(struct view word) {
  static const struct {
    const char *special, *replacement;
  } registers[] = {{"%ctaid.x", "%gang"}, {"%nctaid.x", "%gangs"}, {"%tid.y", "0"}, {"%ntid.y", "1"}};
  for (size_t i = 0; i < COUNT_OF(registers); i++)
    if (view_is(word, registers[i].special))
      return registers[i].replacement;
  return NULL;
}

static bool involves_whole_block(struct view word) {
  bool is_barrier = view_starts_with(word, "bar.") || view_starts_with(word, "barrier.");
  return (is_barrier && !view_is(word, "bar.warp.sync")) || memmem(word.data, word.size, ".shared", strlen(".shared"));
}

struct search {
  const struct ptx_module *module;
  const struct table *definitions;
  struct table *visited;
};

/* Follows calls and initialisers through the module. A routine in another object is `seq`, or the notes would say. */
static bool can_share_block(const struct search *search, const struct ptx_declaration *declaration) {
  if (table_get(search->visited, declaration->name))
    return true;
  pool_put(search->visited, declaration->name, declaration);
  for (uint32_t token = declaration->body.first; token < declaration->body.end; token++) {
    struct view word = ptx_text(search->module, token);
    const struct ptx_declaration *used = table_get(search->definitions, word);
    bool replaceable = declaration->kind == PTX_KERNEL && tokens_match(search->module, token - 3, "mov.u32 * , * ;");
    if (involves_whole_block(word) || (replacement_for(word) && !replaceable) ||
        (used && !can_share_block(search, used)))
      return false;
  }
  return declaration->space != PTX_SHARED;
}

static bool has_one_warp_gangs(const struct planned_kernel *kernel) {
  const uint32_t *dimensions = kernel->entry.dimensions;
  return dimensions[DIMENSION_GANG] != 1 && dimensions[DIMENSION_WORKER] == 1 &&
         dimensions[DIMENSION_VECTOR] == WARP_SIZE && !(kernel->notes & NOTE_CALLS_PARTITIONED_ROUTINE);
}

void rewrite_gangs(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  struct table *definitions = pool_table();
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations)
    if (declaration->defines || declaration->kind == PTX_VARIABLE)
      pool_put(definitions, declaration->name, declaration);
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    struct planned_kernel *kernel = table_get(plan->kernels_by_name, declaration->name);
    if (!kernel || !declaration->defines || !has_one_warp_gangs(kernel) ||
        !can_share_block(&(struct search){module, definitions, pool_table()}, declaration))
      continue;
    kernel->entry.flags |= KERNEL_PACKS_GANGS;
    buffer_add_string(ptx_insert_before(writer, declaration->body.first), prologue);
    for (uint32_t token = declaration->body.first; token < declaration->body.end; token++) {
      const char *replacement = replacement_for(ptx_text(module, token));
      if (replacement)
        buffer_add_string(ptx_replace_token(writer, token), replacement);
    }
  }
}
