#include "base/cache_folder.h"

#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *find_folder(struct buffer *folder) {
  const char *chosen = secure_getenv("GPULD_CACHE_DIR"), *caches = secure_getenv("XDG_CACHE_HOME");
  const char *home = secure_getenv("HOME");
  if (chosen && *chosen)
    buffer_add_string(folder, chosen);
  else if (caches && *caches == '/')
    buffer_printf(folder, "%s/gpuld", caches);
  else if (home && *home == '/')
    buffer_printf(folder, "%s/.cache/gpuld", home);
  else
    return error_new(ERROR_OTHER, "none of GPULD_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
  return buffer_check(folder);
}

struct error *cache_folder_open(struct buffer *path) {
  struct stat status;
  TRY(find_folder(path));
  const char *folder = path->data;
  if (stat(folder, &status))
    TRY(folder_create(folder));
  if (stat(folder, &status) || !S_ISDIR(status.st_mode))
    return error_new(ERROR_OTHER, "%s is not a folder", folder);
  if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
    return error_new(ERROR_USAGE, "another user owns or can write to %s, and could put code there", folder);
  return NULL;
}
