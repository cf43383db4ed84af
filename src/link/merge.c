/* PTX wants each name declared before its first use. So the module has, in this order: declarations of
 * every function and of what lies outside, variables with each after those that its initialiser names, and bodies.
 * A function that nothing outside needs becomes local, which lets the compiler drop it once it is inlined. */
#include "link/merge.h"

#include "link/live.h"
#include "link/ptx_object.h"
#include "link/state.h"

#include <inttypes.h>

/* A variable that waits for those that the rest of its initialiser names. */
struct waiting {
  struct symbol *variable;
  struct ptx_range rest;
};

struct merger {
  const struct plan *plan;
  struct buffer *text;
  struct table declared; /* by image name */
  struct table exported, live;
  VECTOR(struct waiting) waiting;
  uint64_t file_base, next_file_base; /* each object numbers its source files from 1 */
};

static bool is_merged(const struct object *object) {
  return object->format == FORMAT_OWN_PTX;
}

static bool is_live(const struct merger *merger, const struct member *member, const struct symbol *symbol) {
  return table_get(&merger->live, member_name(merger->plan, member, symbol));
}

static bool is_wanted(const struct merger *merger, const struct member *member, const struct symbol *symbol) {
  return member_supplies(member, symbol) && is_live(merger, member, symbol);
}

/* A newer clang ends a `.loc` with `, function_name LABEL, inlined_at FILE LINE COLUMN`. The label is in a debug
 * section, and those are not merged. Takes the token of the file's number, and gives the last one that it has read. */
static uint32_t skip_inlining(struct ptx_writer *writer, uint32_t file, uint32_t end) {
  struct ptx_range tail = {file + 3, file + 11};
  if (tail.end > end || !ptx_is(writer->module, tail.first + 1, "function_name") ||
      !ptx_is(writer->module, tail.first + 4, "inlined_at"))
    return file;
  ptx_replace(writer, tail);
  return tail.end - 1;
}

static void copy_tokens(struct merger *merger, const struct member *member, struct ptx_range range) {
  const struct ptx_module *module = &member->object->ptx;
  struct ptx_writer writer = {module, merger->text, module->tokens.items[range.first].offset};
  for (uint32_t token = range.first; token < range.end; token++) {
    uint64_t file;
    const struct symbol *symbol = ptx_symbol_at(member->object, token);
    if (symbol) {
      buffer_add_view(ptx_replace_token(&writer, token), member_name(merger->plan, member, symbol));
    } else if ((ptx_is(module, token, ".loc") || ptx_is(module, token, ".file")) &&
               view_to_number(ptx_text(module, token + 1), &file)) {
      buffer_printf(ptx_replace_token(&writer, ++token), "%" PRIu64, merger->file_base + file);
      token = skip_inlining(&writer, token, range.end);
      if (merger->next_file_base < merger->file_base + file)
        merger->next_file_base = merger->file_base + file;
    }
  }
  struct view last = ptx_text(module, range.end - 1);
  size_t end = (size_t)(last.data - module->text.data) + last.size;
  buffer_add(merger->text, module->text.data + writer.copied, end - writer.copied);
}

static void copy_declaration(struct merger *merger, const struct member *member, const struct symbol *symbol,
                             bool outside, bool whole) {
  const struct ptx_declaration *declaration = ptx_declaration_of(symbol);
  bool visible = symbol->kind == SYMBOL_KERNEL || symbol_has_home(symbol) ||
                 table_get(&merger->exported, member_name(merger->plan, member, symbol));
  struct ptx_range range = {declaration->all.first + (declaration->linkage != PTX_LOCAL), declaration->all.end};
  bool cut = !whole && declaration->body.first;
  if (cut)
    range.end = declaration->body.first - 1;
  buffer_add_string(merger->text, outside ? ".extern " : visible ? ".visible " : "");
  copy_tokens(merger, member, range);
  buffer_add_string(merger->text, cut ? ";\n" : "\n");
}

static struct error *write_header(struct merger *merger, bool *any) {
  unsigned version = 0, sm = 0;
  VECTOR_EACH (struct member *, each, &merger->plan->members) {
    const struct member *member = *each;
    if (is_merged(member->object)) {
      version = member->object->ptx.version > version ? member->object->ptx.version : version;
      sm = member->object->ptx.sm > sm ? member->object->ptx.sm : sm;
      continue;
    }
    VECTOR_EACH (struct symbol, symbol, &member->object->symbols)
      TRY(table_put(&merger->exported, member_name(merger->plan, member, symbol), symbol));
  }
  if ((*any = version != 0))
    buffer_printf(merger->text, ".version %u.%u\n.target sm_%u\n.address_size 64\n", version / 10, version % 10, sm);
  return NULL;
}

static struct error *write_declarations(struct merger *merger, const struct member *member) {
  VECTOR_EACH (struct symbol, symbol, &member->object->symbols) {
    const struct symbol *target = member_target(member, symbol);
    struct view name = member_name(merger->plan, member, symbol);
    bool outside = !target || !is_merged(target->object);
    if (table_get(&merger->declared, name) ||
        !(outside || (symbol->kind == SYMBOL_FUNCTION && is_wanted(merger, member, symbol))))
      continue;
    TRY(table_put(&merger->declared, name, symbol));
    if (!target && view_is(name, IMAGE_STATE_SYMBOL))
      state_define(merger->text, IMAGE_STATE_SYMBOL);
    else
      copy_declaration(merger, member, symbol, outside, false);
  }
  return NULL;
}

/* A variable is marked on entry, so a cycle ends; the GPU's compiler then names the variable that it cannot declare. */
static struct error *begin_variable(struct merger *merger, struct symbol *variable) {
  struct view name = view_of_string(plan_name(merger->plan, variable));
  if (!is_merged(variable->object) || table_get(&merger->declared, name))
    return NULL;
  TRY(table_put(&merger->declared, name, variable));
  return VECTOR_PUSH(&merger->waiting, (struct waiting){variable, ptx_declaration_of(variable)->body});
}

static struct error *write_variable(struct merger *merger, struct symbol *variable) {
  TRY(begin_variable(merger, variable));
  while (merger->waiting.count) {
    struct waiting *last = &merger->waiting.items[merger->waiting.count - 1];
    struct member member = *plan_member(merger->plan, last->variable->object);
    member.only = last->variable;
    if (last->rest.first >= last->rest.end) {
      copy_declaration(merger, &member, last->variable, false, true);
      merger->waiting.count--;
      continue;
    }
    struct symbol *named = ptx_symbol_at(member.object, last->rest.first++);
    if (named && named->kind == SYMBOL_VARIABLE && member_target(&member, named))
      TRY(begin_variable(merger, member_target(&member, named)));
  }
  return NULL;
}

static struct error *write_variables(struct merger *merger, const struct member *member) {
  VECTOR_EACH (struct symbol, symbol, &member->object->symbols)
    if (symbol->kind == SYMBOL_VARIABLE && member_supplies(member, symbol))
      TRY(write_variable(merger, symbol));
  return NULL;
}

static struct error *write_bodies(struct merger *merger, const struct member *member) {
  merger->file_base = merger->next_file_base;
  VECTOR_EACH (struct ptx_declaration, declaration, &member->object->ptx.declarations) {
    const struct symbol *symbol = object_symbol(member->object, declaration->name);
    bool is_file = declaration->kind == PTX_DIRECTIVE && view_is(declaration->name, ".file");
    if (!is_file &&
        (!declaration->defines || declaration->kind == PTX_VARIABLE || !symbol || !is_wanted(merger, member, symbol)))
      continue;
    if (is_file || declaration->kind == PTX_ALIAS) {
      copy_tokens(merger, member, declaration->all);
      buffer_add_string(merger->text, "\n");
    } else {
      copy_declaration(merger, member, symbol, false, true);
    }
  }
  return NULL;
}

static struct error *write_module(struct merger *merger) {
  static struct error *(*const stages[])(struct merger *, const struct member *) = {write_declarations, write_variables,
                                                                                    write_bodies};
  bool any;
  TRY(write_header(merger, &any));
  TRY(plan_find_live(merger->plan, &merger->exported, &merger->live));
  for (size_t i = 0; any && i < COUNT_OF(stages); i++)
    VECTOR_EACH (struct member *, member, &merger->plan->members)
      if (is_merged((*member)->object))
        TRY(stages[i](merger, *member));
  return buffer_check(merger->text);
}

struct error *merge_ptx(const struct plan *plan, struct buffer *text, bool *has_line_info) {
  struct merger merger = {.plan = plan, .text = text};
  struct error *error = write_module(&merger);
  *has_line_info = merger.next_file_base > 0;
  table_free(&merger.declared);
  table_free(&merger.exported);
  table_free(&merger.live);
  VECTOR_FREE(&merger.waiting);
  return error;
}
