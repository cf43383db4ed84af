#include "link/linker.h"

#include "link/compile.h"
#include "link/image.h"

#include <pthread.h>

struct service {
  const struct library *library;
  struct image *image;
};

struct linker {
  pthread_mutex_t lock;
  struct homes homes;
  struct table services;
};

static struct view key_of(const struct library *const *library) { return view_of(library, sizeof *library); }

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

static void service_free(struct linker *linker, struct service *service) {
  if (service)
    image_release(&linker->homes, service->image);
  free(service);
}

void linker_destroy(struct linker *linker) {
  for (size_t i = 0; i < linker->services.capacity; i++)
    service_free(linker, linker->services.slots[i].value);
  table_free(&linker->services);
  homes_forget(&linker->homes, NULL);
  free(linker);
}

static struct error *commit(struct linker *linker, struct library *library, struct plan *plan, struct buffer *cubin) {
  if (service_of(linker, library))
    return NULL;
  TRY(table_reserve(&linker->services, 1));
  struct service *service = malloc(sizeof *service);
  struct error *error = service ? image_load(&linker->homes, plan, cubin, &service->image) : error_no_memory();
  if (error) {
    free(service);
    return error_note(error, "loading", "%s", library->path);
  }
  service->library = library;
  return table_put(&linker->services, key_of(&service->library), service);
}

struct error *linker_serve(struct linker *linker, struct library *library, struct scope *scope) {
  pthread_mutex_lock(&linker->lock);
  bool served = service_of(linker, library) != NULL;
  pthread_mutex_unlock(&linker->lock);
  if (served)
    return NULL;
  struct plan plan = {0};
  struct buffer cubin = {0};
  struct error *error = plan_add_library(&plan, library, scope);
  if (!error && !(error = plan_compile(&plan, linker->homes.device, library->sm, &cubin))) {
    pthread_mutex_lock(&linker->lock);
    error = commit(linker, library, &plan, &cubin);
    pthread_mutex_unlock(&linker->lock);
  }
  buffer_free(&cubin);
  plan_free(&plan);
  return error;
}

bool linker_forget(struct linker *linker, const struct library *library) {
  if (pthread_mutex_trylock(&linker->lock) != 0)
    return false;
  struct service *service = service_of(linker, library);
  table_remove(&linker->services, key_of(&library));
  service_free(linker, service);
  homes_forget(&linker->homes, library);
  pthread_mutex_unlock(&linker->lock);
  return true;
}

static struct image *image_for(struct linker *linker, const struct symbol *symbol, const struct symbol **definition) {
  struct image *image = service_of(linker, symbol->object->library)->image;
  *definition = member_target(plan_member(&image->plan, symbol->object), symbol);
  return image;
}

struct error *linker_kernel(struct linker *linker, const struct symbol *symbol, const char *description,
                            struct kernel *kernel) {
  const struct symbol *definition;
  pthread_mutex_lock(&linker->lock);
  struct image *image = image_for(linker, symbol, &definition);
  struct error *error =
      module_kernel(linker->homes.device, image->module, plan_name(&image->plan, definition), description, kernel);
  pthread_mutex_unlock(&linker->lock);
  return error;
}

struct error *linker_variable(struct linker *linker, const struct symbol *symbol, uint64_t *address) {
  const struct symbol *definition;
  pthread_mutex_lock(&linker->lock);
  image_for(linker, symbol, &definition);
  struct home *home = homes_find(&linker->homes, definition);
  *address = home ? home->address : 0;
  pthread_mutex_unlock(&linker->lock);
  if (!*address)
    return error_new(ERROR_LINK, "the device linker left out the variable `%.*s` of %s", VIEW_ARGUMENTS(symbol->name),
                     symbol->object->library->path);
  return NULL;
}
