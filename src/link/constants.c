#include "link/constants.h"

static struct error *fill(struct device *device, const struct constant_copy *copy, const struct home *home) {
  if (home->written_async)
    TRY(streams_wait(device));
  TRY(device_copy(device, NULL, copy->address, home->address, copy->variable->size));
  return device_wait(device, NULL);
}

struct error *constants_adopt(struct homes *homes, struct image *image) {
  VECTOR_EACH (struct constant_copy, copy, &image->copies) {
    const struct home *home = homes_find(homes, copy->variable);
    TRY(module_variable(homes->device, image->module, plan_name(&image->plan, copy->variable), false, &copy->address));
    if (copy->address && home->written)
      TRY(fill(homes->device, copy, home));
  }
  return image->copies.count ? VECTOR_PUSH(&homes->with_copies, image) : NULL;
}

/* The order of the others stays, since a writer steps through them by number. */
void constants_forget(struct homes *homes, struct image *image) {
  size_t kept = 0;
  VECTOR_EACH (struct image *, other, &homes->with_copies)
    if (*other != image)
      homes->with_copies.items[kept++] = *other;
  homes->with_copies.count = kept;
  VECTOR_FREE(&image->copies);
}

static uint64_t copy_in(const struct image *image, const struct home *home) {
  VECTOR_EACH (struct constant_copy, copy, &image->copies)
    if (copy->variable == home->variable)
      return copy->address;
  return 0;
}

uint64_t constant_copy_at(const struct homes *homes, const struct home *home, unsigned number) {
  uint64_t address = home->address;
  for (size_t i = 0; number && i < homes->with_copies.count; i++)
    if ((address = copy_in(homes->with_copies.items[i], home)))
      number--;
  return number ? 0 : address;
}

static struct error *refuse(const struct symbol *variable, const struct image *image) {
  struct error *error =
      error_new(ERROR_UNSUPPORTED, "device variable `%.*s` cannot be written by address while a graph reads it",
                VIEW_ARGUMENTS(variable->name));
  error_note(error, "defined in", "%s, as `__constant__`", variable->object->library->path);
  error_note(error, "copied to", "%s, whose kernel a graph or a handle holds", image->plan.served.items[0]->path);
  return error_note(error, "fix", "write it only with cudaMemcpyToSymbol, or make it `__device__`");
}

struct error *constant_escape(const struct homes *homes, struct home *home) {
  VECTOR_EACH (struct image *, image, &homes->with_copies)
    if ((*image)->kernel_is_kept && !home->escaped && copy_in(*image, home))
      return refuse(home->variable, *image);
  home->escaped = true;
  return NULL;
}

static const struct home *escaped_home(const struct homes *homes, const struct constant_copy *copy) {
  const struct home *home = copy->address ? homes_find(homes, copy->variable) : NULL;
  return home && home->escaped ? home : NULL;
}

struct error *constants_refresh(const struct homes *homes, const struct image *image, void *stream) {
  VECTOR_EACH (struct constant_copy, copy, &image->copies) {
    const struct home *home = escaped_home(homes, copy);
    if (home)
      TRY(stream_copy(homes->device, stream, copy->address, home->address, copy->variable->size));
  }
  return NULL;
}

struct error *constants_allow_keeping(const struct homes *homes, const struct image *image) {
  VECTOR_EACH (struct constant_copy, copy, &image->copies)
    if (escaped_home(homes, copy))
      return refuse(copy->variable, image);
  return NULL;
}
