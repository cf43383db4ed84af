#include "link/linker.h"

#include "device/failure.h"
#include "link/compile.h"
#include "link/constants.h"
#include "link/part_compile.h"
#include "link/pointers.h"
#include "link/stack.h"

#include <pthread.h>

struct service {
  struct library *library; /* retained */
  struct image *image;
  struct parts parts;
  struct image *base; /* of the parts, if there are any: the first image, which they keep when it has a successor */
};

/* A thread that may be about to launch from the shared image of some generation. */
struct holder {
  pthread_t thread;
  uint32_t generation;
};

struct linker {
  pthread_mutex_t lock;
  struct homes homes;
  struct table services;
  struct image *shared;           /* see link/pointers.h */
  VECTOR(struct image *) earlier; /* its predecessors */
  _Atomic uint32_t generation;
  VECTOR(struct holder) holders;
};

/* An image on its way, which no other thread can see yet. */
struct candidate {
  struct plan plan;
  struct buffer cubin;
  struct parts parts;
  struct image *shared; /* as it was when planning began */
};

static struct view key_of(const void *library_field) {
  return view_of(library_field, sizeof(void *));
}

static struct service *service_of(struct linker *linker, const struct library *library) {
  return table_get(&linker->services, key_of(&library));
}

struct error *linker_create(struct device *device, struct linker **linker) {
  if (!(*linker = calloc(1, sizeof **linker)))
    return error_no_memory();
  pthread_mutex_init(&(*linker)->lock, NULL);
  (*linker)->homes.device = device;
  return NULL;
}

static bool serves_anyone(const struct image *image) {
  VECTOR_EACH (struct library *, library, &image->plan.served)
    if (!(*library)->unloaded)
      return true;
  return false;
}

static struct error *hold(struct linker *linker) {
  VECTOR_EACH (struct holder, holder, &linker->holders) {
    if (pthread_equal(holder->thread, pthread_self())) {
      holder->generation = linker->generation;
      return NULL;
    }
  }
  return VECTOR_PUSH(&linker->holders, (struct holder){pthread_self(), linker->generation});
}

static bool is_held_by_another(const struct linker *linker, const struct image *image) {
  VECTOR_EACH (const struct holder, holder, &linker->holders)
    if (holder->generation == image->generation && !pthread_equal(holder->thread, pthread_self()))
      return serves_anyone(image);
  return false;
}

static void sweep(struct linker *linker, bool all) {
  struct table *services = &linker->services;
  for (size_t i = 0; i < services->capacity; i++) {
    for (struct service *service; (service = services->slots[i].value) && (all || service->library->unloaded);) {
      table_remove(services, key_of(&service->library));
      parts_free(&service->parts, linker->homes.device);
      if (service->base)
        image_release(&linker->homes, service->base);
      image_release(&linker->homes, service->image);
      library_release(service->library);
      free(service);
    }
  }
  size_t kept = 0;
  VECTOR_EACH (struct image *, image, &linker->earlier)
    if (!all && (image_has_live_functions(*image) || is_held_by_another(linker, *image)))
      linker->earlier.items[kept++] = *image;
    else
      image_release(&linker->homes, *image);
  linker->earlier.count = kept;
  if (linker->shared && (all || !(serves_anyone(linker->shared) || image_has_live_functions(linker->shared)))) {
    image_release(&linker->homes, linker->shared);
    linker->shared = NULL;
  }
  homes_forget(&linker->homes, all);
}

bool linker_sweep(struct linker *linker) {
  if (pthread_mutex_trylock(&linker->lock) != 0)
    return false;
  sweep(linker, false);
  pthread_mutex_unlock(&linker->lock);
  return true;
}

void linker_destroy(struct linker *linker) {
  sweep(linker, true);
  table_free(&linker->services);
  table_free(&linker->homes.by_variable);
  VECTOR_FREE(&linker->homes.with_copies);
  VECTOR_FREE(&linker->earlier);
  VECTOR_FREE(&linker->holders);
  free(linker);
}

uint32_t linker_generation(const struct linker *linker) {
  return linker->generation;
}

static void become_shared(struct linker *linker, struct image *image, struct buffer *cubin) {
  image->cubin = *cubin;
  *cubin = (struct buffer){0};
  VECTOR_EACH (struct library *, library, &image->plan.served) {
    struct service *service = service_of(linker, *library);
    if (service && service->image != image) {
      image_release(&linker->homes, service->image);
      service->image = image;
      image->references++;
    }
  }
  if (linker->shared) {
    linker->earlier.items[linker->earlier.count++] = linker->shared;
    linker->generation++;
  }
  linker->shared = image;
  image->generation = linker->generation;
  image->references++;
}

static struct error *load(struct linker *linker, struct candidate *candidate, bool shares, struct image **image) {
  TRY(image_load(&linker->homes, &candidate->plan, &candidate->cubin, image));
  struct error *error =
      shares && linker->shared ? module_inherit(linker->homes.device, (*image)->module, linker->shared->module) : NULL;
  if (error)
    image_release(&linker->homes, *image);
  return error;
}

/* Leaves the library unserved when another thread has replaced the shared image meanwhile. */
static struct error *commit(struct linker *linker, struct library *library, struct candidate *candidate) {
  bool shares = plan_uses_pointers(&candidate->plan);
  if (service_of(linker, library) || (shares && linker->shared != candidate->shared))
    return NULL;
  if (shares && linker->shared)
    TRY(pointers_allow_successor(linker->shared, library));
  TRY(table_reserve(&linker->services, 1));
  struct service *service = VECTOR_RESERVE(&linker->earlier, 1) ? malloc(sizeof *service) : NULL;
  struct error *error = service ? load(linker, candidate, shares, &service->image) : error_no_memory();
  if (error) {
    free(service);
    return error_note(error, "loading", "%s", library->path);
  }
  service->library = library_retain(library);
  service->parts = candidate->parts;
  candidate->parts = (struct parts){0};
  if ((service->base = service->parts.all.count ? service->image : NULL))
    service->base->references++;
  if (shares)
    become_shared(linker, service->image, &candidate->cubin);
  return table_put(&linker->services, key_of(&service->library), service);
}

static struct error *make_image(struct linker *linker, struct library *library, struct scope *scope,
                                struct candidate *candidate) {
  TRY(plan_add_library(&candidate->plan, library, scope));
  if (!candidate->shared || !plan_uses_pointers(&candidate->plan))
    return plan_compile(&candidate->plan, linker->homes.device, library->sm, &candidate->cubin);
  plan_free(&candidate->plan);
  return pointers_relink(candidate->shared, library, scope, linker->homes.device, &candidate->plan, &candidate->cubin);
}

static struct error *make(struct linker *linker, struct library *library, struct scope *scope,
                          struct candidate *candidate) {
  TRY(make_image(linker, library, scope, candidate));
  bool has_parts = device_kind_of(linker->homes.device) == DEVICE_NVIDIA;
  return has_parts ? parts_cut(&candidate->parts, &candidate->plan, library) : NULL;
}

struct error *linker_serve(struct linker *linker, struct library *library, struct scope *scope) {
  struct error *error = NULL;
  pthread_mutex_lock(&linker->lock);
  while (!error && !service_of(linker, library)) {
    struct candidate candidate = {.shared = linker->shared};
    if (candidate.shared)
      candidate.shared->references++;
    pthread_mutex_unlock(&linker->lock);
    error = make(linker, library, scope, &candidate);
    pthread_mutex_lock(&linker->lock);
    if (!error)
      error = commit(linker, library, &candidate);
    if (candidate.shared)
      image_release(&linker->homes, candidate.shared);
    buffer_free(&candidate.cubin);
    parts_free(&candidate.parts, NULL);
    plan_free(&candidate.plan);
  }
  pthread_mutex_unlock(&linker->lock);
  return error;
}

static struct image *image_for(struct linker *linker, const struct symbol *symbol, const struct symbol **definition) {
  struct image *image = service_of(linker, symbol->object->library)->image;
  *definition = member_target(plan_member(&image->plan, symbol->object), symbol);
  return image;
}

static struct error *prepare_stack(struct linker *linker, const struct plan *plan, const struct symbol *kernel) {
  uint64_t size = 0;
  if (kernel->object->format == FORMAT_OWN_PTX && device_kind_of(linker->homes.device) == DEVICE_NVIDIA)
    TRY(stack_for_recursion(plan, kernel, &size));
  return size ? device_prepare_stack(linker->homes.device, size) : NULL;
}

/* Lets go of the lock while it compiles. The service stays, since the caller is running its library. */
static struct error *load_part(struct linker *linker, struct service *service, struct part *part) {
  struct part_source source = {&service->parts, &service->base->plan, service->library, linker->homes.device};
  struct part_text text = {0};
  struct buffer cubin = {0};
  pthread_mutex_unlock(&linker->lock);
  struct error *error = part_compile(&source, part, &text, &cubin);
  pthread_mutex_lock(&linker->lock);
  if (!error && !part->module)
    error = error_note(part_load(part, &text, &cubin, &linker->homes, service->base), "loading", "%s",
                       service->library->path);
  buffer_free(&cubin);
  part_text_free(&text);
  return error;
}

static struct error *find_kernel(struct linker *linker, const struct symbol *symbol, const char *description,
                                 struct linked_kernel *kernel) {
  const struct symbol *definition;
  struct service *service = service_of(linker, symbol->object->library);
  image_for(linker, symbol, &definition);
  struct part *part = parts_find(&service->parts, definition);
  if (part && !part->module)
    TRY(load_part(linker, service, part));
  const struct image *image = part ? service->base : service->image;
  kernel->library = symbol->object->library;
  kernel->source_sm = definition->object->source_sm;
  kernel->is_watched = !part && (image->copies.count || image == linker->shared);
  kernel->generation = linker->generation;
  if (!part && image == linker->shared)
    TRY(hold(linker));
  TRY(prepare_stack(linker, &image->plan, definition));
  const char *name = plan_name(&image->plan, definition);
  return module_kernel(linker->homes.device, part ? part->module : image->module,
                       part ? table_get(&part->names, view_of_string(name)) : name, description, &kernel->kernel);
}

struct error *linker_kernel(struct linker *linker, const struct symbol *symbol, const char *description,
                            struct linked_kernel *kernel) {
  pthread_mutex_lock(&linker->lock);
  struct error *error = find_kernel(linker, symbol, description, kernel);
  pthread_mutex_unlock(&linker->lock);
  return error;
}

struct error *linker_hold(struct linker *linker, const struct linked_kernel *kernel, bool *is_stale) {
  *is_stale = false;
  if (!kernel->is_watched)
    return NULL;
  pthread_mutex_lock(&linker->lock);
  *is_stale = kernel->generation != linker->generation;
  struct error *error = hold(linker);
  pthread_mutex_unlock(&linker->lock);
  return error;
}

struct error *linker_note_launch(struct linker *linker, const struct linked_kernel *kernel, void *stream) {
  if (!kernel->is_watched)
    return NULL;
  bool is_captured = stream_is_capturing(stream);
  pthread_mutex_lock(&linker->lock);
  struct image *image = service_of(linker, kernel->library)->image;
  image->kernel_is_kept |= is_captured;
  struct error *error = constants_refresh(&linker->homes, image, stream);
  pthread_mutex_unlock(&linker->lock);
  return error;
}

struct error *linker_note_kept(struct linker *linker, const struct linked_kernel *kernel) {
  pthread_mutex_lock(&linker->lock);
  struct image *image = service_of(linker, kernel->library)->image;
  struct error *error = constants_allow_keeping(&linker->homes, image);
  image->kernel_is_kept |= !error;
  pthread_mutex_unlock(&linker->lock);
  return error;
}

static struct error *access_home(struct linker *linker, struct home *home, struct variable_access *access) {
  access->size = home->variable->size;
  access->address = access->copy ? 0 : home->address;
  if (home->variable->space != SPACE_CONSTANT || access->use == USE_READ)
    return NULL;
  home->written = true;
  home->written_async |= access->use == USE_WRITE_ASYNC;
  if (access->use == USE_ADDRESS)
    return constant_escape(&linker->homes, home);
  /* A graph repeats the write to today's copies, and knows nothing of later ones. */
  home->escaped |= access->use == USE_WRITE_ASYNC && stream_is_capturing(access->stream);
  access->address = constant_copy_at(&linker->homes, home, access->copy);
  return NULL;
}

struct error *linker_variable(struct linker *linker, const struct symbol *symbol, struct variable_access *access) {
  const struct symbol *definition;
  pthread_mutex_lock(&linker->lock);
  image_for(linker, symbol, &definition);
  struct home *home = homes_find(&linker->homes, definition);
  struct error *error = home ? access_home(linker, home, access)
                             : error_new(ERROR_LINK, "the device linker left out the variable `%.*s` of %s",
                                         VIEW_ARGUMENTS(symbol->name), symbol->object->library->path);
  pthread_mutex_unlock(&linker->lock);
  return error;
}
