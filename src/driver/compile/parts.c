/* A part is a folder in the cache, named for the compiler and the sources. It is built under a lock, so that a parallel
 * build makes it once, and appears by rename. */
#include "driver/compile/parts.h"

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/hash.h"
#include "tool/packages.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

struct part {
  const char *name, *identity; /* the second is its compiler's */
  struct words inputs;
  struct error *(*build)(const char *folder);
};

static struct words sources_matching(const char *patterns) {
  struct words each = {0}, sources = {0};
  words_add_split(&each, patterns, ' ');
  VECTOR_EACH (const char *, pattern, &each)
    path_add_matches(&sources, toolchain_path(SOURCES_FOLDER), *pattern);
  return sources;
}

static struct error *name_folder(const struct part *part, const char **folder) {
  if (!part->inputs.count)
    return error_note(error_new(ERROR_USAGE, "%s is missing", toolchain_path(SOURCES_FOLDER)), "fix",
                      "install gpuld again");
  struct digest key = digest_bytes(view_of_string(part->identity));
  VECTOR_EACH (const char *, input, &part->inputs) {
    struct view bytes;
    TRY(file_map(*input, &bytes));
    digest_add(&key, bytes);
  }
  struct buffer cache = {0};
  struct error *error = cache_folder_open(&cache);
  *folder = text_format("%s/%s-%016" PRIx64, buffer_text(&cache), part->name, key.low);
  buffer_free(&cache);
  return error;
}

static struct error *build_unless_built(const struct part *part, const char *folder) {
  if (access(folder, F_OK) == 0)
    return NULL;
  const char *draft = text_format("%s.draft", folder);
  TRY(folder_create(draft));
  struct error *error = part->build(draft);
  if (!error && rename(draft, folder))
    error = error_from_errno("cannot make %s", folder);
  rmdir(draft);
  return error;
}

static struct error *find_part(const struct part *part, const char **folder) {
  TRY(name_folder(part, folder));
  if (access(*folder, F_OK) == 0)
    return NULL;
  int lock = open(text_format("%s.lock", *folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  struct error *error = lock < 0 || flock(lock, LOCK_EX) ? error_from_errno("cannot lock %s", *folder)
                                                         : build_unless_built(part, *folder);
  if (lock >= 0)
    close(lock);
  return error;
}

static struct error *run_build(const struct gcc *gcc, const struct words *command) {
  struct printed printed;
  struct error *error = process_capture(command, &printed);
  if (!error || !process_error_is_explained(error) || !printed.errors.size)
    return error;
  error_free(error);
  process_show(&printed);
  error = error_new(ERROR_UNSUPPORTED, "gpuld cannot be built for %s, which is GCC %d", gcc->path, gcc->release);
  return error_note(error, "fix", "use the build of GCC %d that gpuld was built with", toolchain_own_release());
}

/* The trial needs the compiler for C++, GCC's own headers, and those of the libraries that they include. */
struct error *parts_plugin_headers(const char **folder) {
  const struct gcc *gcc = toolchain_gcc();
  struct words query = {0}, trial = {0};
  struct printed printed;
  TRY(toolchain_check_release(gcc));
  WORDS_ADD(&query, gcc->path, "-print-file-name=plugin");
  TRY(process_capture(&query, &printed));
  *folder = text_format("%.*s/include", (int)strcspn(printed.output.data, "\n"), printed.output.data);
  WORDS_ADD(&trial, gcc->path, "-M", "-isystem", *folder, "-include", "gcc-plugin.h", "-include", "mpc.h", "-x", "c++",
            "/dev/null");
  struct error *error = process_capture(&trial, &printed);
  if (!error || process_was_interrupted())
    return error;
  error_free(error);
  error = error_new(ERROR_USAGE, "gpuld must build its plugin for %s, and a part of GCC is missing", gcc->path);
  return error_note(error, "fix", "%s", package_advice(PACKAGE_PLUGIN_HEADERS, gcc));
}

/* As in CMake's build, the files of a folder are compiled as one. */
static struct error *add_by_folder(struct words *command, const struct words *sources) {
  const char *text = "";
  for (size_t i = 0; i < sources->count; i++) {
    const char *source = sources->items[i], *next = i + 1 < sources->count ? sources->items[i + 1] : "", *path;
    size_t folder = (size_t)(strrchr(source, '/') + 1 - source);
    text = text_format("%s#include \"%s\"\n", text, source);
    if (strncmp(source, next, folder) == 0 && !strchr(next + folder, '/'))
      continue;
    TRY(scratch_write(text_format("folder%zu.cc", i), view_of_string(text), &path));
    WORDS_ADD(command, path);
    text = "";
  }
  return NULL;
}

/* Any of GCC's drivers can compile C++. Most of the time would go on GCC's headers, so they are precompiled. */
static struct error *build_plugin(const char *folder) {
  const struct gcc *gcc = toolchain_gcc();
  const char *headers = "";
  struct words common = {0}, precompile = {0}, compile = {0};
  TRY(parts_plugin_headers(&headers));
  warning_print("building the plugin for %s, which is done only once", gcc->path);
  const char *header;
  TRY(scratch_write("first.h", view_of_string("#include \"plugin/gcc/gcc.h\"\n"), &header));
  WORDS_ADD(&common, gcc->path, "-std=gnu++14", "-fPIC", "-fno-rtti", "-fno-exceptions", "-fvisibility=hidden", "-w",
            text_format("-DGPULD_VERSION=\"%s\"", GPULD_VERSION), "-I", toolchain_path(SOURCES_FOLDER), "-isystem",
            headers);
  words_add_all(&precompile, &common);
  WORDS_ADD(&precompile, "-c", "-x", "c++-header", header, "-o", text_format("%s.gch", header));
  TRY(run_build(gcc, &precompile));
  struct view listed;
  TRY(file_map(toolchain_path(SOURCES_FOLDER "/plugin.list"), &listed));
  struct words sources = sources_matching(text_of_view(listed));
  words_add_all(&compile, &common);
  TRY(add_by_folder(&compile, &sources));
  WORDS_ADD(&compile, "-include", header, "-shared", "-lstdc++", "-o", text_format("%s/gpuld.so", folder));
  return run_build(gcc, &compile);
}

struct error *parts_plugin(const char **path) {
  const struct gcc *gcc = toolchain_gcc();
  if (!gcc->is_foreign)
    return toolchain_file(PLUGIN_FILE, path);
  const char *folder = "";
  struct words inputs = sources_matching("*/*.cc */*.h */*/*.cc */*/*.h");
  TRY(find_part(&(struct part){text_format("gcc-%d-plugin", gcc->release), gcc->identity, inputs, build_plugin},
                &folder));
  *path = text_format("%s/gpuld.so", folder);
  return NULL;
}

static struct error *build_modules(const char *folder) {
  const struct gcc *gcc = toolchain_gcc();
  struct words command = {0}, sources = sources_matching("modules/*.f90");
  TRY(toolchain_check_release(gcc));
  WORDS_ADD(&command, gcc->path, "-fopenacc", "-fsyntax-only", "-I", folder, "-I", toolchain_path("include"), "-J",
            folder);
  words_add_all(&command, &sources);
  return run_build(gcc, &command);
}

/* pkg-config's and CMake's flags do, and gfortran would find the other GCC's modules there first. */
static bool names_own_include(const struct words *flags) {
  const char *own = path_resolve(toolchain_path("include"));
  for (size_t i = 0; i < flags->count; i++) {
    const char *joined = text_after(flags->items[i], "-I");
    const char *named = path_resolve(joined ? joined : flags->items[i]);
    if (own && named && text_is(named, own))
      return true;
  }
  return false;
}

struct error *parts_add_modules(const struct words *flags, struct words *command) {
  const struct gcc *gcc = toolchain_gcc();
  if (!gcc->is_foreign)
    return NULL;
  const char *folder = "";
  struct words inputs = sources_matching("modules/*.f90");
  if (inputs.count)
    path_add_matches(&inputs, toolchain_path("include"), "*.h");
  TRY(find_part(&(struct part){text_format("gcc-%d-modules", gcc->release), gcc->identity, inputs, build_modules},
                &folder));
  WORDS_ADD(command, "-fintrinsic-modules-path", folder);
  if (names_own_include(flags))
    WORDS_ADD(command, "-I", folder);
  return NULL;
}

static struct error *build_device_library(const char *folder) {
  struct clang clang;
  struct words command = {0};
  struct printed printed;
  TRY(toolchain_clang(&clang));
  const char *sources = toolchain_path(SOURCES_FOLDER);
  WORDS_ADD(&command, clang.path, "-cc1", text_format("@%s/devlib/nvptx.flags", sources), "-w", "-I", sources, "-o",
            text_format("%s/devlib.bc", folder), text_format("%s/devlib/library.cc", sources));
  struct error *error = process_capture(&command, &printed);
  if (!error || process_was_interrupted())
    return error;
  error_free(error);
  process_show(&printed);
  return error_note(error_new(ERROR_UNSUPPORTED, "gpuld's device library cannot be built by %s", clang.path), "fix",
                    "set GPULD_CLANG to another release of clang");
}

struct error *parts_device_library(const struct clang *clang, const char **path) {
  if (!clang->is_foreign)
    return toolchain_file(DEVICE_LIBRARY_FILE, path);
  const char *folder = "";
  struct part part = {text_format("clang-%d-devlib", clang->release), clang->identity,
                      sources_matching("devlib/*.* devlib/*/*.* format/*.h"), build_device_library};
  TRY(find_part(&part, &folder));
  *path = text_format("%s/devlib.bc", folder);
  return NULL;
}
