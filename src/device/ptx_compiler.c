/* The driver keeps its compiler in a library of its own, which exports the documented nvPTXCompiler interface. The
 * toolkit has that only as an archive, and as the program ptxas. */
#include "device/ptx_compiler.h"

#include "base/filter.h"
#include "base/toolkit.h"
#include "device/traps.h"
#include "format/elf.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

enum { RESULT_OUT_OF_MEMORY = 5, RESULT_UNSUPPORTED_VERSION = 7, MOST_OPTIONS = 5 };

struct functions {
  int (*create)(void **handle, size_t size, const char *text);
  int (*destroy)(void **handle);
  int (*compile)(void *handle, int count, const char *const *options);
  int (*cubin_size)(void *handle, size_t *size);
  int (*cubin)(void *handle, void *cubin);
  int (*log_size)(void *handle, size_t *size);
  int (*log)(void *handle, char *log);
};

/* In the order of the struct's fields. */
static const char *const symbols[] = {
    "nvPTXCompilerCreate",
    "nvPTXCompilerDestroy",
    "nvPTXCompilerCompile",
    "nvPTXCompilerGetCompiledProgramSize",
    "nvPTXCompilerGetCompiledProgram",
    "nvPTXCompilerGetErrorLogSize",
    "nvPTXCompilerGetErrorLog",
};

/* Threads may race to fill these, each with the same values: a lock would be held across dlopen. */
static void *_Atomic addresses[COUNT_OF(symbols)];

bool ptx_compiler_open(void) {
  if (addresses[COUNT_OF(symbols) - 1])
    return true;
  MASK_TRAPS;
  void *library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW | RTLD_LOCAL);
  size_t found = 0;
  for (void *address; library && found < COUNT_OF(symbols) && (address = dlsym(library, symbols[found]));)
    addresses[found++] = address;
  dlerror();
  return found == COUNT_OF(symbols);
}

static struct functions opened(void) {
  struct functions functions;
  void *copies[COUNT_OF(symbols)];
  _Static_assert(sizeof copies == sizeof functions, "one symbol for each field");
  for (size_t i = 0; i < COUNT_OF(symbols); i++)
    copies[i] = addresses[i];
  memcpy(&functions, copies, sizeof functions);
  return functions;
}

struct architecture {
  char option[32];
};

static int list_options(const struct ptx_job *job, struct architecture *architecture, const char **options) {
  int count = 0;
  snprintf(architecture->option, sizeof architecture->option, "--gpu-name=sm_%u%s", job->sm,
           job->only_this_gpu ? "a" : "");
  options[count++] = architecture->option;
  if (job->line_info)
    options[count++] = "--generate-line-info";
  if (job->is_relocatable)
    options[count++] = "--compile-only";
  if (job->streams) {
    options[count++] = "--def-load-cache=cs";
    options[count++] = "--def-store-cache=cs";
  }
  return count;
}

static struct error *with_log(struct error *error, const char *label, struct buffer *log) {
  for (struct view rest = view_of_string(buffer_text(log)), line; view_split(&rest, '\n', &line);)
    error_note(error, label, "%.*s", VIEW_ARGUMENTS(line));
  buffer_free(log);
  return error;
}

static struct error *failure(const struct functions *compiler, void *handle, int result) {
  if (result == RESULT_OUT_OF_MEMORY)
    return error_no_memory();
  struct buffer log = {0};
  size_t size;
  if (handle && !compiler->log_size(handle, &size) && size && buffer_extend(&log, size))
    compiler->log(handle, log.data);
  enum error_kind kind = result == RESULT_UNSUPPORTED_VERSION ? ERROR_NO_CODE : ERROR_LINK;
  return with_log(error_new(kind, "the device link failed: the driver's compiler gave error %d", result), "driver",
                  &log);
}

struct error *ptx_compile(const struct ptx_job *job, struct buffer *cubin) {
  MASK_TRAPS;
  const struct functions compiler = opened();
  struct architecture architecture;
  const char *options[MOST_OPTIONS];
  int count = list_options(job, &architecture, options);
  void *handle = NULL;
  size_t size;
  int result = compiler.create(&handle, job->text.size, job->text.data);
  if (!result && !(result = compiler.compile(handle, count, options)) &&
      !(result = compiler.cubin_size(handle, &size)) && buffer_extend(cubin, size))
    result = compiler.cubin(handle, cubin->data);
  struct error *error = result ? failure(&compiler, handle, result) : buffer_check(cubin);
  if (handle)
    compiler.destroy(&handle);
  return error;
}

struct error *ptxas_run(const char *path, const struct ptx_job *job, struct buffer *cubin) {
  enum { FIXED_WORDS = 4 };
  struct architecture architecture;
  const char *words[FIXED_WORDS + MOST_OPTIONS + 1] = {path, "/proc/self/fd/0", "-o", "/proc/self/fd/1"};
  list_options(job, &architecture, words + FIXED_WORDS);
  struct buffer log = {0};
  struct filtered result = {cubin, &log, 0};
  if ((errno = filter_run(words, job->text, &result)))
    return error_from_errno("cannot run %s", path);
  struct error *error = buffer_check(cubin);
  if (!error && (result.status || !elf_has_magic(buffer_view(cubin))))
    error = error_new(ERROR_LINK, "the device link failed in %s", path);
  return with_log(error, "ptxas", &log);
}

struct error *ptxas_compile(const struct ptx_job *job, struct buffer *cubin) {
  struct buffer path = {0};
  struct error *error = toolkit_find(TOOLKIT_PROGRAM, "ptxas", &path);
  if (!error)
    error = ptxas_run(path.data, job, cubin);
  buffer_free(&path);
  return error;
}
