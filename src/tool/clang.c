/* Finds clang and libdevice. Asking clang for its version costs as much as a small kernel, so the one that built gpuld
 * is known by its file. */
#include "base/toolkit.h"
#include "own_clang.h"
#include "tool/packages.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/toolchain.h"

#include <sys/stat.h>

#define VERSION_WORDS "clang version "

enum { NEWEST_CLANG = 30 }; /* to look for by name */

static struct error *with_package(struct error *error) {
  return error_note(error, "fix", "%s, or set GPULD_CLANG to the path of release %d or later",
                    package_advice(PACKAGE_CLANG, NULL), OLDEST_CLANG);
}

static bool is_own(const char *path) {
  const char *file = path_resolve(path);
  struct stat status;
  return file && text_is(file, CLANG_PATH) && stat(file, &status) == 0 && status.st_size == CLANG_SIZE;
}

static const char *search(void) {
  const char *path = path_of_program(text_format("clang-%d", CLANG_RELEASE));
  if (!path)
    path = path_of_program("clang");
  for (int release = NEWEST_CLANG; !path && release >= OLDEST_CLANG; release--)
    path = path_of_program(text_format("clang-%d", release));
  return path;
}

static struct error *ask_version(struct clang *clang) {
  struct words command = {0};
  struct printed printed = {view_of_string(""), view_of_string("")};
  struct view line = {0};
  WORDS_ADD(&command, clang->path, "--version");
  error_free(process_capture(&command, &printed));
  view_split(&printed.output, '\n', &line);
  clang->identity = text_of_view(line);
  clang->is_foreign = !text_is(clang->identity, CLANG_IDENTITY);
  const char *version = strstr(clang->identity, VERSION_WORDS);
  if (!version)
    return with_package(error_new(ERROR_USAGE, "%s does not answer as clang does", clang->path));
  clang->release = (int)strtol(version + strlen(VERSION_WORDS), NULL, 10);
  if (clang->release < OLDEST_CLANG)
    return with_package(error_new(ERROR_USAGE, "%s is clang %d, which is too old", clang->path, clang->release));
  return NULL;
}

struct error *toolchain_clang(struct clang *clang) {
  const char *chosen = getenv("GPULD_CLANG");
  bool is_chosen = chosen && *chosen;
  *clang = (struct clang){is_chosen ? path_of_program(chosen) : search(), CLANG_IDENTITY, CLANG_RELEASE, false};
  if (!clang->path)
    return with_package(error_new(ERROR_USAGE, "cannot find the program %s", is_chosen ? chosen : "clang"));
  return is_own(clang->path) ? NULL : ask_version(clang);
}

struct error *toolchain_libdevice(const char **path) {
  struct error *error = NULL;
  *path = getenv("GPULD_LIBDEVICE");
  if (!*path || !**path) {
    struct buffer found = {0};
    error = toolkit_find(TOOLKIT_BITCODE, "libdevice.10.bc", &found);
    *path = text_of_view(pool_keep(&found));
  } else if (!path_is_file(*path)) {
    error = error_note(error_new(ERROR_USAGE, "cannot find libdevice at %s", *path), "fix",
                       "set GPULD_LIBDEVICE to the path of libdevice.10.bc, or unset it");
  }
  return error_note(error, "to get it", "%s", package_advice(PACKAGE_LIBDEVICE, NULL));
}
