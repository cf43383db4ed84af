#include "tool/path.h"

#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(const char *path) {
  return text_of_view(view_of(path, (size_t)(path_name(path) - path)));
}

const char *path_suffix(const char *path) {
  const char *name = path_name(path), *dot = strrchr(name, '.');
  return dot && dot != name ? dot : name + strlen(name);
}

const char *path_without_suffix(const char *path) {
  return text_of_view(view_of(path, (size_t)(path_suffix(path) - path)));
}

bool path_is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *path_resolve(const char *path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) ? text_format("%s", resolved) : NULL;
}

static bool is_program(const char *path) {
  return path_is_file(path) && access(path, X_OK) == 0;
}

const char *path_of_program(const char *name) {
  if (strchr(name, '/'))
    return is_program(name) ? name : NULL;
  struct words folders = {0};
  words_add_split(&folders, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ':');
  VECTOR_EACH (const char *, folder, &folders) {
    const char *path = text_format("%s/%s", *folder, name);
    if (is_program(path))
      return path;
  }
  return NULL;
}

void path_add_matches(struct words *matches, const char *folder, const char *pattern) {
  struct buffer escaped = {0};
  for (const char *c = folder; *c; c++)
    buffer_printf(&escaped, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
  buffer_printf(&escaped, "/%s", pattern);
  glob_t found = {0};
  if (glob(pool_keep(&escaped).data, 0, NULL, &found) == 0)
    for (size_t i = 0; i < found.gl_pathc; i++)
      POOL_PUSH(matches, text_format("%s", found.gl_pathv[i]));
  globfree(&found);
}
