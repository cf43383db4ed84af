#include "link/image.h"

#include "format/cubin_edit.h"
#include "link/checked_image.h"
#include "link/constants.h"
#include "link/managed.h"
#include "link/state.h"

/* What loading an image will add to the homes. Nothing is added until nothing more can fail. */
struct loading {
  struct homes *homes;
  struct image *image;
  VECTOR(struct home *) new_homes;
  struct table bound_names;
};

static struct view key_of(const struct symbol *const *variable) {
  return view_of(variable, sizeof *variable);
}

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

static struct error *bind(struct loading *loading, const struct symbol *variable, uint64_t address) {
  const char *name = plan_name(&loading->image->plan, variable);
  TRY(VECTOR_PUSH(&loading->image->bindings, (struct module_binding){name, address}));
  return table_put(&loading->bound_names, view_of_string(name), variable);
}

static struct error *place_variable(struct loading *loading, const struct symbol *variable) {
  struct home *home = homes_find(loading->homes, variable);
  if (home && variable->space == SPACE_CONSTANT)
    return VECTOR_PUSH(&loading->image->copies, (struct constant_copy){variable, 0});
  if (home) {
    TRY(keep_loaded(loading->image, home->image));
    return bind(loading, variable, home->address);
  }
  if (!VECTOR_RESERVE(&loading->new_homes, 1) || !(home = calloc(1, sizeof *home)))
    return error_no_memory();
  home->variable = variable;
  home->image = loading->image;
  TRY(VECTOR_PUSH(&loading->new_homes, home));
  if (variable->space == SPACE_MANAGED && (home->address = managed_find(variable)))
    return bind(loading, variable, home->address);
  return NULL;
}

static struct error *locate(struct loading *loading, struct home *home) {
  const struct image *image = loading->image;
  bool is_managed = home->variable->space == SPACE_MANAGED;
  if (!home->address)
    TRY(module_variable(loading->homes->device, image->module, plan_name(&image->plan, home->variable), is_managed,
                        &home->address));
  return is_managed && home->address ? managed_add(home) : NULL;
}

static struct error *load_module(struct loading *loading, struct buffer *cubin) {
  struct image *image = loading->image;
  struct device *device = loading->homes->device;
  if (device_kind_of(device) == DEVICE_CHECKED)
    return checked_image_load(&image->plan, buffer_view(cubin), image->bindings.items, image->bindings.count,
                              &image->module);
  TRY(state_prepare(device, &image->plan, cubin));
  if (image->bindings.count)
    TRY(cubin_undefine(cubin, &loading->bound_names));
  return module_load(device, buffer_view(cubin), image->bindings.items, image->bindings.count, &image->module);
}

static struct error *prepare(struct loading *loading, struct buffer *cubin) {
  struct image *image = loading->image;
  VECTOR_EACH (struct member *, member, &image->plan.members)
    VECTOR_EACH (struct symbol, symbol, &(*member)->object->symbols)
      if (symbol_has_home(symbol) && member_supplies(*member, symbol) && !symbol->object->library->unloaded)
        TRY(place_variable(loading, symbol));
  TRY(load_module(loading, cubin));
  VECTOR_EACH (struct home *, home, &loading->new_homes)
    TRY(locate(loading, *home));
  TRY(constants_adopt(loading->homes, image));
  return table_reserve(&loading->homes->by_variable, loading->new_homes.count);
}

static void home_free(struct home *home) {
  if (home->variable->space == SPACE_MANAGED)
    managed_remove(home);
  free(home);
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
      home_free(*home);
      continue;
    }
    error_free(table_put(&homes->by_variable, key_of(&(*home)->variable), *home));
    image->references++;
  }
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
  constants_forget(homes, image);
  buffer_free(&image->cubin);
  if (image->module)
    module_unload(homes->device, image->module);
  VECTOR_EACH (struct image *, holder, &image->bound_to)
    image_release(homes, *holder);
  VECTOR_FREE(&image->bound_to);
  VECTOR_FREE(&image->bindings);
  plan_free(&image->plan);
  free(image);
}

/* A variable of a library that has been unloaded has no home, but is still where the image found it. */
struct error *image_address(const struct homes *homes, const struct image *image, const struct symbol *variable,
                            uint64_t *address) {
  const struct home *home = variable ? homes_find(homes, variable) : NULL;
  const char *name = variable ? plan_name(&image->plan, variable) : IMAGE_STATE_SYMBOL;
  *address = home ? home->address : 0;
  for (size_t i = 0; variable && !*address && i < image->bindings.count; i++)
    if (image->bindings.items[i].name == name)
      *address = image->bindings.items[i].address;
  bool is_managed = variable && variable->space == SPACE_MANAGED;
  return *address ? NULL : module_variable(homes->device, image->module, name, is_managed, address);
}

/* Removing an entry can move a later one into its slot. */
void homes_forget(struct homes *homes, bool all) {
  struct table *table = &homes->by_variable;
  for (size_t i = 0; i < table->capacity; i++) {
    for (struct home *home; (home = table->slots[i].value) && (all || home->variable->object->library->unloaded);) {
      struct image *image = home->image;
      table_remove(table, key_of(&home->variable));
      home_free(home);
      image_release(homes, image);
    }
  }
}
