#include "base/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

/* The C++ library is borrowed when there is one: the runtime must load without it. */
static bool add_cxx_name(struct buffer *text, struct view name) {
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (!library)
    return false;
  demangler *function = (demangler *)dlsym(library, "__cxa_demangle");
  char *terminated = strndup(name.data, name.size);
  int status;
  char *plain = function && terminated ? function(terminated, NULL, NULL, &status) : NULL;
  bool done = plain != NULL;
  if (done)
    buffer_add_string(text, plain);
  free(plain);
  free(terminated);
  dlclose(library);
  return done;
}

static bool add_fortran_name(struct buffer *text, struct view name) {
  static const char separator[] = "_MOD_";
  const char *middle = view_skip(&name, 2) ? memmem(name.data, name.size, separator, strlen(separator)) : NULL;
  if (!middle)
    return false;
  struct view module = view_of(name.data, (size_t)(middle - name.data));
  view_skip(&name, module.size + strlen(separator));
  buffer_printf(text, "%.*s::%.*s", VIEW_ARGUMENTS(module), VIEW_ARGUMENTS(name));
  return true;
}

void demangle(struct buffer *text, struct view name) {
  if (!(view_starts_with(name, "_Z") && add_cxx_name(text, name)) &&
      !(view_starts_with(name, "__") && add_fortran_name(text, name)))
    buffer_add_view(text, name);
}
