#include "base/toolkit.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define WHEELS "/lib/python3*/site-packages/nvidia/*"

static const char *const folders[][5] = {
    [TOOLKIT_PROGRAM] = {"bin"},
    [TOOLKIT_HEADER] = {"include", "targets/x86_64-linux/include"},
    [TOOLKIT_LIBRARY] = {"lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"},
    [TOOLKIT_BITCODE] = {"nvvm/libdevice", "lib/nvidia-cuda-toolkit/libdevice"},
};

struct search {
  enum toolkit_part part;
  const char *pattern;
  struct buffer *path, searched;
};

static void add_literally(struct buffer *pattern, const char *text) {
  for (; *text; text++)
    buffer_printf(pattern, strchr("*?[\\", *text) ? "\\%c" : "%c", *text);
}

/* `base` is a folder or null, and `below` a pattern for the toolkit's root under it. The last match is the newest. */
static bool look_in(struct search *search, const char *base, const char *below) {
  if (!base || !*base)
    return false;
  buffer_printf(&search->searched, "%s%s%s", search->searched.size ? ", " : "", base, below);
  bool found = false;
  for (const char *const *folder = folders[search->part]; *folder && !found; folder++) {
    struct buffer pattern = {0};
    glob_t matches;
    add_literally(&pattern, base);
    buffer_printf(&pattern, "%s/%s/%s", below, *folder, search->pattern);
    found = !pattern.failed && glob(pattern.data, 0, NULL, &matches) == 0;
    if (found) {
      buffer_add_string(search->path, matches.gl_pathv[matches.gl_pathc - 1]);
      globfree(&matches);
    }
    buffer_free(&pattern);
  }
  return found;
}

/* Turns PREFIX/FOLDER/FILE into PREFIX, with links followed. */
static const char *prefix_of(const char *file, char prefix[PATH_MAX]) {
  if (!realpath(file, prefix))
    return NULL;
  for (int i = 0; i < 2 && strrchr(prefix, '/'); i++)
    *strrchr(prefix, '/') = 0;
  return prefix;
}

static const char *own_prefix(char prefix[PATH_MAX]) {
  Dl_info self;
  bool is_library = dladdr(folders, &self) && strstr(self.dli_fname, "libgpuld");
  return prefix_of(is_library ? self.dli_fname : "/proc/self/exe", prefix);
}

static const char *prefix_on_path(char prefix[PATH_MAX]) {
  const char *path = secure_getenv("PATH");
  for (struct view rest = view_of_string(path ? path : ""), folder; view_split(&rest, ':', &folder);) {
    char nvcc[PATH_MAX];
    snprintf(nvcc, sizeof nvcc, "%.*s/nvcc", VIEW_ARGUMENTS(folder));
    if (folder.size && access(nvcc, X_OK) == 0)
      return prefix_of(nvcc, prefix);
  }
  return NULL;
}

static bool look_everywhere(struct search *search) {
  char prefix[PATH_MAX];
  const char *conda = secure_getenv("CONDA_PREFIX");
  /* In gpuld's own wheel, the prefix is site-packages/gpuld. */
  return look_in(search, own_prefix(prefix), "/../nvidia/*") || look_in(search, secure_getenv("VIRTUAL_ENV"), WHEELS) ||
         look_in(search, conda, WHEELS) || look_in(search, conda, "") || look_in(search, prefix_on_path(prefix), "") ||
         look_in(search, secure_getenv("CUDA_HOME"), "") || look_in(search, secure_getenv("CUDA_PATH"), "") ||
         look_in(search, "/usr/local/cuda", "") || look_in(search, own_prefix(prefix), "/cuda");
}

struct error *toolkit_find(enum toolkit_part part, const char *pattern, struct buffer *path) {
  struct search search = {part, pattern, path, {0}};
  struct error *error = buffer_check(path);
  if (!error && !look_everywhere(&search)) {
    error = error_new(ERROR_USAGE, "cannot find CUDA's %s", pattern);
    error_note(error, "searched", "%s", buffer_text(&search.searched));
    error_note(error, "fix", "install the CUDA toolkit or NVIDIA's wheel for it, or set CUDA_HOME");
  }
  buffer_free(&search.searched);
  return error ? error : buffer_check(path);
}

static bool open_by_soname(const char *name, void **handle) {
  static const int majors[] = {13, 12};
  *handle = NULL;
  for (size_t i = 0; i < COUNT_OF(majors) && !*handle; i++) {
    char soname[NAME_MAX];
    snprintf(soname, sizeof soname, "lib%s.so.%d", name, majors[i]);
    *handle = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
  }
  return *handle != NULL;
}

struct error *toolkit_open_library(const char *name, void **handle) {
  char pattern[NAME_MAX];
  snprintf(pattern, sizeof pattern, "lib%s.so.[0-9]*", name);
  struct buffer path = {0};
  struct error *error = toolkit_find(TOOLKIT_LIBRARY, pattern, &path);
  if (!error && !(*handle = dlopen(path.data, RTLD_NOW | RTLD_LOCAL)))
    error = error_new(ERROR_OTHER, "cannot load %s", dlerror());
  buffer_free(&path);
  if (!error || !open_by_soname(name, handle))
    return error;
  error_free(error);
  return NULL;
}

struct error *toolkit_open_functions(const char *name, const char *const *symbols, size_t count, void *functions) {
  void *library;
  TRY(toolkit_open_library(name, &library));
  for (size_t i = 0; i < count; i++) {
    void *function = dlsym(library, symbols[i]);
    if (!function)
      return error_new(ERROR_UNSUPPORTED, "%s is too old: it has no %s", name, symbols[i]);
    memcpy((char *)functions + i * sizeof function, &function, sizeof function);
  }
  return NULL;
}
