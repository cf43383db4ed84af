/* The linker's --wrap sends the runtime's own calls here, and nobody else's. */
#include "wraps.h"

#include <dirent.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

static bool (*asked)(const char *kind, const char *function);
static atomic_long blocks;

void gpuld_injection_ask(bool (*should_fail)(const char *kind, const char *function)) {
  asked = should_fail;
}

long gpuld_injection_blocks(void) {
  return blocks;
}

static bool fails(const char *kind, const char *function, int number) {
  bool failing = asked && asked(kind, function);
  errno = failing ? number : errno;
  return failing;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types and lists of parameters cannot be put in parentheses */
#define DECLARE(type, name, parameters)                                                                                \
  type real_##name parameters __asm__("__real_" #name);                                                                \
  type wrap_##name parameters __asm__("__wrap_" #name)

/* `is_new` says, of `result`, whether there is one more block to free. */
#define ALLOCATOR(type, name, parameters, arguments, failure, is_new)                                                  \
  DECLARE(type, name, parameters);                                                                                     \
  type wrap_##name parameters {                                                                                        \
    type result = fails("memory", #name, ENOMEM) ? failure : real_##name arguments;                                    \
    blocks += is_new;                                                                                                  \
    return result;                                                                                                     \
  }

#define FILE_CALL(type, name, parameters, arguments, failure)                                                          \
  DECLARE(type, name, parameters);                                                                                     \
  type wrap_##name parameters {                                                                                        \
    return fails("files", #name, ENOSPC) ? failure : real_##name arguments;                                            \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
ALLOCATOR(void *, malloc, (size_t size), (size), NULL, result != NULL)
ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size), NULL, result != NULL)
ALLOCATOR(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL, result && !old)
ALLOCATOR(char *, strdup, (const char *text), (text), NULL, result != NULL)
ALLOCATOR(char *, strndup, (const char *text, size_t size), (text, size), NULL, result != NULL)
ALLOCATOR(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size), ENOMEM, result == 0)
ALLOCATOR(int, vasprintf, (char **text, const char *format, va_list values), (text, format, values), -1, result >= 0)
ALLOCATOR(void *, tsearch, (const void *key, void **root, void *compare), (key, root, compare), NULL, false)

FILE_CALL(int, flock, (int file, int operation), (file, operation), -1)
FILE_CALL(int, fstatat, (int base, const char *path, struct stat *status, int flags), (base, path, status, flags), -1)
FILE_CALL(int, mkdir, (const char *path, mode_t mode), (path, mode), -1)
FILE_CALL(int, mkostemp, (char *path, int flags), (path, flags), -1)
FILE_CALL(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode), -1)
FILE_CALL(DIR *, opendir, (const char *path), (path), NULL)
FILE_CALL(ssize_t, read, (int file, void *bytes, size_t size), (file, bytes, size), -1)
FILE_CALL(int, rename, (const char *from, const char *to), (from, to), -1)
FILE_CALL(int, stat, (const char *path, struct stat *status), (path, status), -1)
FILE_CALL(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size), -1)
/* clang-format on */

DECLARE(int, asprintf, (char **text, const char *format, ...));
int wrap_asprintf(char **text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  int size = wrap_vasprintf(text, format, values);
  va_end(values);
  return size;
}

DECLARE(void, free, (void *block));
void wrap_free(void *block) {
  blocks -= block != NULL;
  real_free(block);
}

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *context);

struct walk {
  module_visitor *visit;
  void *context;
};

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
  const struct walk *walk = context;
  int found = walk->visit(module, size, walk->context);
  if (found)
    fails("loader", "dl_iterate_phdr", errno);
  return found;
}

DECLARE(int, dl_iterate_phdr, (module_visitor * visit, void *context));
int wrap_dl_iterate_phdr(module_visitor *visit, void *context) {
  return real_dl_iterate_phdr(visit_module, &(struct walk){visit, context});
}
