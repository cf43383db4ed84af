#include "link/parts.h"

#include "format/cubin_edit.h"
#include "link/reach.h"

static struct view key_of(const struct symbol *const *kernel) {
  return view_of(kernel, sizeof *kernel);
}

/* The compiler makes a copy of a function for each kernel that calls it, so weights add up. */
static struct error *cut_object(struct parts *parts, const struct plan *plan, const struct member *member) {
  struct part *part = NULL;
  VECTOR_EACH (const struct symbol, symbol, &member->object->symbols) {
    size_t weight = 0;
    if (symbol->kind == SYMBOL_KERNEL && member_supplies(member, symbol))
      TRY(kernel_weight_apart(plan, symbol, &weight));
    if (!weight)
      continue;
    if (!part || part->weight + weight > USUAL_PART_WEIGHT) {
      TRY(VECTOR_PUSH(&parts->all, (struct part){.first = parts->kernels.count}));
      part = &parts->all.items[parts->all.count - 1];
    }
    TRY(VECTOR_PUSH(&parts->kernels, symbol));
    part->count++;
    part->weight += weight;
  }
  return NULL;
}

struct error *parts_cut(struct parts *parts, const struct plan *plan, const struct library *library) {
  VECTOR_EACH (struct object *, object, &library->objects)
    if ((*object)->format == FORMAT_OWN_PTX)
      TRY(cut_object(parts, plan, plan_member(plan, *object)));
  VECTOR_EACH (struct part, part, &parts->all)
    for (size_t i = part->first; i < part->first + part->count; i++)
      TRY(table_put(&parts->by_kernel, key_of(&parts->kernels.items[i]), part));
  return NULL;
}

static void names_free(struct table *names) {
  for (size_t i = 0; i < names->capacity; i++)
    free(names->slots[i].value);
  table_free(names);
}

void parts_free(struct parts *parts, struct device *device) {
  VECTOR_EACH (struct part, part, &parts->all) {
    if (part->module)
      module_unload(device, part->module);
    names_free(&part->names);
  }
  VECTOR_FREE(&parts->all);
  VECTOR_FREE(&parts->kernels);
  table_free(&parts->by_kernel);
}

struct part *parts_find(const struct parts *parts, const struct symbol *kernel) {
  return table_get(&parts->by_kernel, key_of(&kernel));
}

void part_text_free(struct part_text *text) {
  buffer_free(&text->ptx);
  names_free(&text->names);
  VECTOR_FREE(&text->variables);
}

struct binder {
  const struct part_text *text;
  VECTOR(struct module_binding) bindings;
  struct table bound_names;
};

/* With no variable, the state. */
static struct error *bind(struct binder *binder, const struct homes *homes, const struct image *image,
                          const struct symbol *variable) {
  const char *in_image = variable ? plan_name(&image->plan, variable) : IMAGE_STATE_SYMBOL;
  struct module_binding binding = {table_get(&binder->text->names, view_of_string(in_image)), 0};
  TRY(image_address(homes, image, variable, &binding.address));
  if (!binding.address)
    return error_new(ERROR_LINK, "the device linker left out the variable `%s`", in_image);
  TRY(VECTOR_PUSH(&binder->bindings, binding));
  return table_put(&binder->bound_names, view_of_string(binding.name), binder);
}

static struct error *bind_and_load(struct binder *binder, struct buffer *cubin, const struct homes *homes,
                                   const struct image *image, struct module **module) {
  VECTOR_EACH (const struct symbol *, variable, &binder->text->variables)
    TRY(bind(binder, homes, image, *variable));
  if (binder->text->has_state)
    TRY(bind(binder, homes, image, NULL));
  TRY(cubin_undefine(cubin, &binder->bound_names));
  return module_load(homes->device, buffer_view(cubin), binder->bindings.items, binder->bindings.count, module);
}

struct error *part_load(struct part *part, struct part_text *text, struct buffer *cubin, const struct homes *homes,
                        const struct image *image) {
  struct binder binder = {.text = text};
  struct error *error = bind_and_load(&binder, cubin, homes, image, &part->module);
  if (!error) {
    part->names = text->names;
    text->names = (struct table){0};
  }
  VECTOR_FREE(&binder.bindings);
  table_free(&binder.bound_names);
  return error;
}
