#include "link/image.h"

#include "format/cubin_edit.h"

/* What loading an image will add to the homes. Nothing is added until nothing more can fail. */
struct loading {
  struct homes *homes;
  struct image *image;
  VECTOR(struct module_binding) bindings;
  VECTOR(struct home *) new_homes;
  struct table bound_names;
};

static struct view key_of(const struct symbol *const *variable) { return view_of(variable, sizeof *variable); }

struct home *homes_find(const struct homes *homes, const struct symbol *variable) {
  return table_get(&homes->by_variable, key_of(&variable));
}

static struct error *keep_loaded(struct image *image, struct image *holder) {
  VECTOR_EACH (struct image *, kept, &image->bound_to)
    if (*kept == holder)
      return NULL;
  TRY(VECTOR_PUSH(&image->bound_to, holder));
  holder->references++;
  return NULL;
}

static struct error *place_variable(struct loading *loading, const struct symbol *variable) {
  const char *name = plan_name(&loading->image->plan, variable);
  struct home *home = homes_find(loading->homes, variable);
  if (home) {
    TRY(keep_loaded(loading->image, home->image));
    TRY(VECTOR_PUSH(&loading->bindings, (struct module_binding){name, home->address}));
    return table_put(&loading->bound_names, view_of_string(name), home);
  }
  if (!VECTOR_RESERVE(&loading->new_homes, 1) || !(home = calloc(1, sizeof *home)))
    return error_no_memory();
  home->variable = variable;
  home->image = loading->image;
  return VECTOR_PUSH(&loading->new_homes, home);
}

static struct error *prepare(struct loading *loading, struct buffer *cubin) {
  struct image *image = loading->image;
  struct device *device = loading->homes->device;
  VECTOR_EACH (struct member *, member, &image->plan.members)
    VECTOR_EACH (struct symbol, symbol, &(*member)->object->symbols)
      if (symbol_has_home(symbol) && member_supplies(*member, symbol))
        TRY(place_variable(loading, symbol));
  if (loading->bindings.count)
    TRY(cubin_undefine(cubin, &loading->bound_names));
  TRY(module_load(device, buffer_view(cubin), loading->bindings.items, loading->bindings.count, &image->module));
  VECTOR_EACH (struct home *, home, &loading->new_homes) {
    const struct symbol *variable = (*home)->variable;
    TRY(module_variable(device, image->module, plan_name(&image->plan, variable), variable->space == SPACE_MANAGED,
                        &(*home)->address));
  }
  return table_reserve(&loading->homes->by_variable, loading->new_homes.count);
}

struct error *image_load(struct homes *homes, struct plan *plan, struct buffer *cubin, struct image **loaded) {
  struct image *image = calloc(1, sizeof *image);
  if (!image) {
    plan_free(plan);
    return error_no_memory();
  }
  image->references = 1;
  image->plan = *plan;
  *plan = (struct plan){0};
  struct loading loading = {.homes = homes, .image = image};
  struct error *error = cubin->size ? prepare(&loading, cubin) : NULL;
  VECTOR_EACH (struct home *, home, &loading.new_homes) {
    if (error || !(*home)->address) {
      free(*home);
      continue;
    }
    error_free(table_put(&homes->by_variable, key_of(&(*home)->variable), *home));
    image->references++;
  }
  VECTOR_FREE(&loading.bindings);
  VECTOR_FREE(&loading.new_homes);
  table_free(&loading.bound_names);
  if (error)
    image_release(homes, image);
  else
    *loaded = image;
  return error;
}

void image_release(struct homes *homes, struct image *image) {
  if (--image->references)
    return;
  if (image->module)
    module_unload(homes->device, image->module);
  VECTOR_EACH (struct image *, holder, &image->bound_to)
    image_release(homes, *holder);
  VECTOR_FREE(&image->bound_to);
  plan_free(&image->plan);
  free(image);
}

static void forget_home(struct homes *homes, struct home *home) {
  table_remove(&homes->by_variable, key_of(&home->variable));
  image_release(homes, home->image);
  free(home);
}

void homes_forget(struct homes *homes, const struct library *library) {
  if (!library) {
    for (size_t i = 0; i < homes->by_variable.capacity; i++)
      while (homes->by_variable.slots[i].value)
        forget_home(homes, homes->by_variable.slots[i].value);
    table_free(&homes->by_variable);
    return;
  }
  VECTOR_EACH (struct object *, object, &library->objects)
    VECTOR_EACH (struct symbol, symbol, &(*object)->symbols)
      if (symbol_has_home(symbol) && homes_find(homes, symbol))
        forget_home(homes, homes_find(homes, symbol));
}
