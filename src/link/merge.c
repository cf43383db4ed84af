/* PTX wants each name declared before its first use. So the module has, in this order: declarations of
 * every function and of what lies outside, variables with each after those that its initialiser names, and bodies.
 * A function that nothing outside needs becomes local, which lets the compiler drop it once it is inlined. */
#include "link/merge.h"

#include "link/live.h"
#include "link/pointers.h"
#include "link/ptx_copy.h"
#include "link/ptx_object.h"
#include "link/state.h"

/* A variable that waits for those that the rest of its initialiser names. */
struct waiting {
  const struct symbol *variable;
  struct ptx_range rest; /* of its mentions */
};

struct merger {
  const struct plan *plan;
  struct copier copier;
  struct table declared; /* by image name */
  struct table exported, live;
  VECTOR(struct waiting) waiting;
};

static bool is_merged(const struct object *object) {
  return object->format == FORMAT_OWN_PTX;
}

bool plan_is_whole(const struct plan *plan) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if (!is_merged((*member)->object) && (*member)->object->symbols.count)
      return false;
  return !plan_uses_pointers(plan);
}

static bool is_wanted(const struct merger *merger, const struct member *member, const struct symbol *symbol) {
  return member_supplies(member, symbol) && table_get(&merger->live, member_name(merger->plan, member, symbol));
}

static void write_own(struct merger *merger, const struct member *member, const struct symbol *symbol, bool whole) {
  bool visible = symbol->kind == SYMBOL_KERNEL || symbol_has_home(symbol) ||
                 table_get(&merger->exported, member_name(merger->plan, member, symbol));
  copy_declaration(&merger->copier, member, symbol, visible ? ".visible " : "", whole);
}

static struct error *survey(struct merger *merger, struct ptx_header *header) {
  VECTOR_EACH (struct member *, each, &merger->plan->members) {
    const struct member *member = *each;
    if (is_merged(member->object)) {
      header_admit(header, member->object);
      continue;
    }
    VECTOR_EACH (struct symbol, symbol, &member->object->symbols)
      TRY(table_put(&merger->exported, member_name(merger->plan, member, symbol), symbol));
  }
  return plan_find_live(merger->plan, &merger->exported, &merger->live);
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
      state_define(merger->copier.text, IMAGE_STATE_SYMBOL);
    else if (outside)
      copy_declaration(&merger->copier, member, symbol, ".extern ", false);
    else
      write_own(merger, member, symbol, false);
  }
  return NULL;
}

/* A variable is marked on entry, so a cycle ends; the GPU's compiler then names the variable that it cannot declare. */
static struct error *begin_variable(struct merger *merger, const struct symbol *variable) {
  struct view name = view_of_string(plan_name(merger->plan, variable));
  if (!is_merged(variable->object) || table_get(&merger->declared, name))
    return NULL;
  TRY(table_put(&merger->declared, name, variable));
  return VECTOR_PUSH(&merger->waiting, (struct waiting){variable, variable->mentions});
}

static struct error *write_variable(struct merger *merger, const struct symbol *variable) {
  TRY(begin_variable(merger, variable));
  while (merger->waiting.count) {
    struct waiting *last = &merger->waiting.items[merger->waiting.count - 1];
    struct member member = member_for(merger->plan, last->variable);
    if (last->rest.first >= last->rest.end) {
      write_own(merger, &member, last->variable, true);
      merger->waiting.count--;
      continue;
    }
    const struct symbol *named = member.object->mentions.items[last->rest.first++];
    if (named->kind == SYMBOL_VARIABLE && member_target(&member, named))
      TRY(begin_variable(merger, member_target(&member, named)));
  }
  return NULL;
}

static struct error *write_variables(struct merger *merger, const struct member *member) {
  VECTOR_EACH (struct symbol, symbol, &member->object->symbols)
    if (symbol->kind == SYMBOL_VARIABLE && is_wanted(merger, member, symbol))
      TRY(write_variable(merger, symbol));
  return NULL;
}

static struct error *write_bodies(struct merger *merger, const struct member *member) {
  bool has_files = false;
  VECTOR_EACH (struct ptx_declaration, declaration, &member->object->ptx.declarations) {
    const struct symbol *symbol = object_symbol(member->object, declaration->name);
    if (!declaration->defines || declaration->kind == PTX_VARIABLE || !symbol || !is_wanted(merger, member, symbol))
      continue;
    if (!has_files)
      copy_files(&merger->copier, member);
    has_files = true;
    if (declaration->kind == PTX_ALIAS) {
      copy_tokens(&merger->copier, member, declaration->all);
      buffer_add_string(merger->copier.text, "\n");
    } else {
      write_own(merger, member, symbol, true);
    }
  }
  return NULL;
}

/* A linker may drop a variable that none of the image's kernels uses, and the library's parts need it. */
static void write_keeper(struct merger *merger) {
  struct buffer *text = merger->copier.text;
  buffer_add_string(text, ".visible .entry gpuld_keep_variables(.param .u64 gpuld_place) {\n"
                          ".reg .u64 %place, %address;\nld.param.u64 %place, [gpuld_place];\n");
  VECTOR_EACH (struct member *, member, &merger->plan->members) {
    VECTOR_EACH (struct symbol, symbol, &(*member)->object->symbols) {
      const struct symbol *target = member_target(*member, symbol);
      if (is_merged(symbol->object) && symbol->space == SPACE_GLOBAL &&
          (target ? symbol_has_home(target) : view_is(symbol->name, IMAGE_STATE_SYMBOL)))
        buffer_printf(text, "mov.u64 %%address, %.*s; st.volatile.u64 [%%place], %%address;\n",
                      VIEW_ARGUMENTS(member_name(merger->plan, *member, symbol)));
    }
  }
  buffer_add_string(text, "ret;\n}\n");
}

static struct error *write_module(struct merger *merger) {
  static struct error *(*const stages[])(struct merger *, const struct member *) = {write_declarations, write_variables,
                                                                                    write_bodies};
  const struct plan *plan = merger->plan;
  struct ptx_header header = {0};
  TRY(survey(merger, &header));
  if (!header.version || (plan_is_whole(plan) && !merger->live.count && !state_is_needed(plan)))
    return NULL;
  header_write(header, merger->copier.text);
  for (size_t i = 0; i < COUNT_OF(stages); i++)
    VECTOR_EACH (struct member *, member, &plan->members)
      if (is_merged((*member)->object))
        TRY(stages[i](merger, *member));
  if (!plan_is_whole(plan))
    write_keeper(merger);
  return buffer_check(merger->copier.text);
}

struct error *merge_ptx(const struct plan *plan, struct buffer *text, bool *has_line_info) {
  struct merger merger = {.plan = plan, .copier = {.plan = plan, .text = text}};
  struct error *error = write_module(&merger);
  *has_line_info = merger.copier.next_file_base > 0;
  table_free(&merger.declared);
  table_free(&merger.exported);
  table_free(&merger.live);
  VECTOR_FREE(&merger.waiting);
  return error;
}
