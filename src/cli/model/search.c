#include "cli/model/search.h"

#include "base/file.h"
#include "format/loader_cache.h"
#include "tool/path.h"

#include <ctype.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LOADER_CACHE "/etc/ld.so.cache"
#define MULTIARCH "lib/x86_64-linux-gnu"

struct search {
  const struct process *process;
  struct dependency *dependency;
  struct opened *found;
  bool over; /* it found a file, good or bad */
};

static const char *system_lib(void) {
  return access("/usr/" MULTIARCH, F_OK) == 0 ? MULTIARCH : "lib64";
}

/* A library's origin is the folder that it was found in, but a program's is where its links lead. */
static const char *origin_of(const struct module *module) {
  if (!module)
    return ".";
  const char *resolved = module->binary->is_program ? path_resolve(module->path) : NULL;
  const char *folder = path_folder(resolved ? resolved : module->path);
  return *folder ? text_of_view(view_of(folder, strlen(folder) - 1)) : ".";
}

/* Moves past `$NAME` or `${NAME}`. */
static bool take_token(const char **text, const char *name) {
  const char *braced = text_after(*text, text_format("${%s}", name)),
             *bare = text_after(*text, text_format("$%s", name));
  if (!braced && (!bare || isalnum((unsigned char)*bare) || *bare == '_'))
    return false;
  *text = braced ? braced : bare;
  return true;
}

static const char *expand(const char *text, const struct module *owner) {
  struct buffer expanded = {0};
  while (*text) {
    bool is_token = *text == '$';
    if (is_token && take_token(&text, "ORIGIN"))
      buffer_add_string(&expanded, origin_of(owner));
    else if (is_token && take_token(&text, "LIB"))
      buffer_add_string(&expanded, system_lib());
    else if (is_token && take_token(&text, "PLATFORM"))
      buffer_add_string(&expanded, (const char *)getauxval(AT_PLATFORM));
    else
      buffer_add(&expanded, text++, 1);
  }
  return pool_keep(&expanded).data;
}

static void try_file(struct search *search, const char *path, const char *rule) {
  struct files *files = search->process->files;
  if (search->over || !path || !files_exist(files, path))
    return;
  struct error *error = files_open(files, path, &search->found->binary);
  if (error && (error->kind == ERROR_UNSUPPORTED || error->kind == ERROR_OTHER)) {
    POOL_PUSH(&search->dependency->searched, text_format("passed over %s", error->message));
  } else {
    search->over = true;
    search->found->path = path;
    search->dependency->found_by = rule;
    search->dependency->trouble = error ? text_format("%s", error->message) : NULL;
  }
  error_free(error);
}

/* The level of x86-64 that this processor has, judged by the last feature that each level gained. */
static int processor_level(void) {
  if (!__builtin_cpu_supports("sse4.2"))
    return 1;
  if (!__builtin_cpu_supports("avx2"))
    return 2;
  return __builtin_cpu_supports("avx512vl") ? 4 : 3;
}

static void try_folder(struct search *search, const char *folder, const char *rule) {
  const char *name = search->dependency->name;
  if (search->over)
    return;
  POOL_PUSH(&search->dependency->searched, text_format("%s (%s)", files_show(search->process->files, folder), rule));
  for (int level = processor_level(); level > 1; level--)
    try_file(search, text_format("%s/glibc-hwcaps/x86-64-v%d/%s", folder, level, name), rule);
  try_file(search, text_format("%s/%s", folder, name), rule);
}

/* An empty item means the working folder. */
static void try_list(struct search *search, const char *list, const char *separators, const struct module *owner,
                     const char *rule) {
  for (const char *item = list && *list ? list : NULL; item && !search->over;) {
    size_t size = strcspn(item, separators);
    try_folder(search, size ? expand(text_of_view(view_of(item, size)), owner) : ".", rule);
    item = item[size] ? item + size + 1 : NULL;
  }
}

static void try_rpaths(struct search *search, const struct module *loader) {
  const struct module *program = search->process->program;
  if (loader && loader->binary->runpath)
    return;
  for (const struct module *module = loader; module; module = module->loader)
    if (module != program)
      try_list(search, module->binary->rpath, ":", module, "RPATH");
  if (program)
    try_list(search, program->binary->rpath, ":", program, "RPATH");
}

static void try_system(struct search *search) {
  static struct view cache;
  if (search->over)
    return;
  if (!cache.size)
    error_free(file_map(LOADER_CACHE, &cache));
  POOL_PUSH(&search->dependency->searched, LOADER_CACHE);
  try_file(search, loader_cache_find(cache, search->dependency->name), "ld.so.cache");
  bool is_multiarch = text_is(system_lib(), MULTIARCH);
  try_list(search, is_multiarch ? "/$LIB:/usr/$LIB:/lib:/usr/lib" : "/$LIB:/usr/$LIB", ":", NULL, "system");
}

static void try_mapped(struct search *search) {
  const char *name = search->dependency->name;
  VECTOR_EACH (const char *, path, &search->process->mapped) {
    struct binary *binary;
    struct error *error = files_open(search->process->files, *path, &binary);
    if (!error && (text_is(path_name(*path), name) || (binary->soname && text_is(binary->soname, name))))
      try_file(search, *path, "mapped");
    error_free(error);
  }
}

bool search_library(const struct process *process, const struct module *loader, struct dependency *dependency,
                    struct opened *found) {
  struct search search = {process, dependency, found, false};
  dependency->found_by = NULL;
  if (strchr(dependency->name, '/')) {
    try_file(&search, expand(dependency->name, loader), "path");
  } else {
    try_mapped(&search);
    try_rpaths(&search, loader);
    try_list(&search, process->environment.library_path, ":;", process->program, "LD_LIBRARY_PATH");
    if (loader)
      try_list(&search, loader->binary->runpath, ":", loader, "RUNPATH");
    if (!loader || !loader->binary->no_default_folders)
      try_system(&search);
  }
  return search.over && !dependency->trouble;
}
