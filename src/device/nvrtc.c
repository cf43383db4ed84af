#include "device/nvrtc.h"

#include "base/toolkit.h"
#include "device/traps.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { OWN_OPTION_COUNT = 5 };

struct output {
  int (*size)(void *program, size_t *size);
  int (*read)(void *program, char *bytes);
};

struct nvrtc {
  int (*version)(int *major, int *minor);
  const char *(*describe)(int result);
  int (*create)(void **program, const char *source, const char *name, int header_count, const char *const *headers,
                const char *const *header_names);
  int (*destroy)(void **program);
  int (*compile)(void *program, int count, const char *const *options);
  struct output log, ptx, cubin;
};

/* In the order of the struct's fields. */
static const char *const symbols[] = {
    "nvrtcVersion",        "nvrtcGetErrorString",    "nvrtcCreateProgram", "nvrtcDestroyProgram",
    "nvrtcCompileProgram", "nvrtcGetProgramLogSize", "nvrtcGetProgramLog", "nvrtcGetPTXSize",
    "nvrtcGetPTX",         "nvrtcGetCUBINSize",      "nvrtcGetCUBIN",
};

static struct error *open_compiler(struct nvrtc *nvrtc) {
  _Static_assert(COUNT_OF(symbols) * sizeof(void *) == sizeof *nvrtc, "one symbol for each field");
  return toolkit_open_functions("nvrtc", symbols, COUNT_OF(symbols), nvrtc);
}

/* NVRTC opens this by its soname, and the one in NVIDIA's wheel has no path to it. NVRTC reports a failure itself. */
static void open_builtins(const struct nvrtc *nvrtc) {
  Dl_info library;
  const char *name = dladdr((void *)nvrtc->version, &library) ? strrchr(library.dli_fname, '/') : NULL;
  if (!name)
    return;
  int major = 0, minor = 0;
  nvrtc->version(&major, &minor);
  struct buffer path = {0};
  buffer_printf(&path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(name - library.dli_fname), library.dli_fname, major,
                minor);
  dlopen(buffer_text(&path), RTLD_LAZY | RTLD_LOCAL);
  buffer_free(&path);
}

struct error *nvrtc_identity(char identity[NVRTC_IDENTITY_SIZE]) {
  struct nvrtc nvrtc;
  int major = 0, minor = 0;
  TRY(open_compiler(&nvrtc));
  nvrtc.version(&major, &minor);
  snprintf(identity, NVRTC_IDENTITY_SIZE, "NVRTC %d.%d", major, minor);
  return NULL;
}

static void read_output(const struct output *output, void *program, struct buffer *bytes) {
  size_t size;
  if (!output->size(program, &size) && size && buffer_extend(bytes, size))
    output->read(program, bytes->data);
}

static bool names_architecture(const struct nvrtc_job *job) {
  for (size_t i = 0; i < job->option_count; i++)
    if (view_starts_with(view_of_string(job->options[i]), "-arch") ||
        view_starts_with(view_of_string(job->options[i]), "--gpu-architecture"))
      return true;
  return false;
}

/* An option for the toolkit's folder that holds a header. Most sources include none, so it may be missing. */
static const char *include_option(const char *header, size_t folders_up, struct buffer *option) {
  buffer_add_string(option, "-I");
  struct error *error = toolkit_find(TOOLKIT_HEADER, header, option);
  bool found = !error;
  error_free(error);
  while (found && folders_up--)
    buffer_truncate(option, (size_t)(strrchr(option->data, '/') - option->data));
  return found ? option->data : NULL;
}

static struct error *run(const struct nvrtc *nvrtc, void *program, const struct nvrtc_job *job) {
  const char **options = calloc(job->option_count + OWN_OPTION_COUNT, sizeof *options);
  if (!options)
    return error_no_memory();
  char architecture[32];
  struct buffer headers = {0}, standard_headers = {0};
  snprintf(architecture, sizeof architecture, "-arch=sm_%u", job->sm);
  /* The second keeps a function's machine code the same in every image (link/pointers.h). */
  const char *own[OWN_OPTION_COUNT] = {
      "-rdc=true", "--ptxas-options=--disable-optimizer-constants", names_architecture(job) ? NULL : architecture,
      include_option("cuda_fp16.h", 1, &headers), include_option("cccl/cuda", 1, &standard_headers)};
  int count = 0;
  for (size_t i = 0; i < job->option_count; i++)
    options[count++] = job->options[i];
  for (size_t i = 0; i < OWN_OPTION_COUNT; i++)
    if (own[i])
      options[count++] = own[i];
  int result = nvrtc->compile(program, count, options);
  free(options);
  buffer_free(&headers);
  buffer_free(&standard_headers);
  return result ? error_new(ERROR_COMPILE, "%s", nvrtc->describe(result)) : NULL;
}

/* Warnings are printed, as a compiler's are. */
static struct error *with_log(const struct nvrtc *nvrtc, void *program, const char *name, struct error *error) {
  struct buffer log = {0};
  read_output(&nvrtc->log, program, &log);
  struct view text = view_trim(view_of_string(buffer_text(&log)));
  if (text.size && error) {
    error_free(error);
    error = error_new(ERROR_COMPILE, "%s does not compile\n%.*s", name, VIEW_ARGUMENTS(text));
  } else if (text.size) {
    warning_print("%.*s", VIEW_ARGUMENTS(text));
  }
  buffer_free(&log);
  return error;
}

struct error *nvrtc_compile(const struct nvrtc_job *job, struct buffer *ptx, struct buffer *cubin) {
  MASK_TRAPS;
  struct nvrtc nvrtc;
  void *program;
  TRY(open_compiler(&nvrtc));
  open_builtins(&nvrtc);
  int result = nvrtc.create(&program, job->source, job->name, 0, NULL, NULL);
  if (result)
    return error_new(ERROR_OTHER, "NVRTC cannot take %s: %s", job->name, nvrtc.describe(result));
  struct error *error = with_log(&nvrtc, program, job->name, run(&nvrtc, program, job));
  if (!error) {
    read_output(&nvrtc.ptx, program, ptx);
    read_output(&nvrtc.cubin, program, cubin);
  }
  nvrtc.destroy(&program);
  return error_first(error, error_first(buffer_check(ptx), buffer_check(cubin)));
}
