/* A key is the text and gpuld's own sources, but not the
 * compiler: any clang's object will do, so what is in the cache runs with none. */
#include "link/checked_compile.h"

#include "base/file.h"
#include "base/filter.h"
#include "format/elf.h"
#include "link/cache.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* From the runtime's own folder. */
#define SOURCES_FOLDER "../share/gpuld/src"
#define LIBRARY_FILE "gpuld/checked.o"

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 30, MOST_COMPLAINTS = 10 };

struct job {
  struct view text;
  const char *flags;   /* the file of those that are not in checked.flags */
  const char *sources; /* a pattern for all that it may read */
  char folder[PATH_MAX];
};

/* The loader's name for the runtime may be relative to a folder that the process leaves. */
static char own_folder[PATH_MAX];

__attribute__((constructor)) static void find_own_folder(void) {
  Dl_info self;
  if (dladdr(own_folder, &self) && realpath(self.dli_fname, own_folder))
    *strrchr(own_folder, '/') = 0;
}

static struct error *add_to_key(const char *path, struct digest *key) {
  struct buffer contents = {0};
  struct error *error = file_read(path, &contents);
  digest_add(key, buffer_view(&contents));
  buffer_free(&contents);
  return error;
}

static struct error *key_of(const struct job *job, struct digest *key) {
  struct buffer pattern = {0};
  for (const char *letter = job->folder; *letter; letter++)
    buffer_printf(&pattern, *letter == '/' ? "%c" : "\\%c", *letter);
  buffer_printf(&pattern, "/{format/{launch,checked_calls,failure}.h,devlib/checked*.flags,%s}", job->sources);
  glob_t files = {0};
  struct error *error = buffer_check(&pattern);
  if (!error && glob(pattern.data, GLOB_BRACE, NULL, &files) != 0)
    error = error_note(error_new(ERROR_USAGE, "the checked device needs gpuld's sources in %s", job->folder), "fix",
                       "run with the libgpuld.so.0 of a whole installation of gpuld");
  *key = digest_bytes(job->text);
  for (size_t i = 0; !error && i < files.gl_pathc; i++)
    error = add_to_key(files.gl_pathv[i], key);
  globfree(&files);
  buffer_free(&pattern);
  return error;
}

/* Gives an errno. */
static int run(const char *program, const struct job *job, struct filtered *result) {
  char common[PATH_MAX + 32], own[PATH_MAX + 32];
  snprintf(common, sizeof common, "@%s/devlib/checked.flags", job->folder);
  snprintf(own, sizeof own, "@%s/devlib/%s", job->folder, job->flags);
  const char *words[] = {program, "-cc1", common, own, "-w", "-I", job->folder, "-o", "-", "-x", "c++", "-", NULL};
  return filter_run(words, job->text, result);
}

static struct error *run_clang(const struct job *job, struct filtered *result) {
  const char *chosen = secure_getenv("GPULD_CLANG"), *name = chosen && *chosen ? chosen : "clang";
  int code = run(name, job, result);
  for (int release = NEWEST_CLANG; code == ENOENT && name != chosen && release >= OLDEST_CLANG; release--) {
    char numbered[16];
    snprintf(numbered, sizeof numbered, "clang-%d", release);
    code = run(numbered, job, result);
  }
  if (!code)
    return buffer_check(result->output);
  errno = code;
  return error_note(error_from_errno("the checked device cannot run the program %s", name), "fix",
                    "install the package clang (release %d or later), or set GPULD_CLANG to its path", OLDEST_CLANG);
}

static struct error *clang_failure(struct view complaints) {
  struct error *error = error_new(ERROR_OTHER, "clang cannot compile device code for the checked device");
  struct view line;
  for (int count = 0; count < MOST_COMPLAINTS && view_split(&complaints, '\n', &line); count++)
    error_note(error, "clang", "%.*s", VIEW_ARGUMENTS(line));
  return error_note(error, "fix", "use clang %d or later, and compile the source again with this gpuld", OLDEST_CLANG);
}

/* There may be no status, so the object itself must say that all went well. */
static struct error *compile_afresh(void *job, struct buffer *object) {
  struct buffer complaints = {0};
  struct filtered result = {object, &complaints, 0};
  struct error *error = run_clang(job, &result);
  if (!error && (result.status || !elf_has_magic(buffer_view(object))))
    error = clang_failure(buffer_view(&complaints));
  buffer_free(&complaints);
  return error;
}

static struct error *compile(struct job *job, struct buffer *object) {
  struct digest key;
  if (snprintf(job->folder, sizeof job->folder, "%s/" SOURCES_FOLDER, own_folder) >= PATH_MAX)
    return error_new(ERROR_USAGE, "the path %s is too long", own_folder);
  TRY(key_of(job, &key));
  return cache_fetch(key, compile_afresh, job, object);
}

struct error *checked_compile_text(struct view text, struct buffer *object) {
  return compile(&(struct job){text, "checked_text.flags", "devlib/prelude/*.h", ""}, object);
}

struct error *checked_compile_library(struct buffer *object) {
  char path[sizeof own_folder + sizeof LIBRARY_FILE];
  snprintf(path, sizeof path, "%s/" LIBRARY_FILE, own_folder);
  if (access(path, F_OK) == 0)
    return file_read(path, object);
  struct view text = view_of_string("#include \"devlib/library.cc\"\n");
  return compile(&(struct job){text, "checked_library.flags", "devlib/{*,*/*}.{cc,h,def}", ""}, object);
}
