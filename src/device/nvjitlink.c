/* The toolkit's linker, for machines with no GPU and for PTX newer than the driver. It is opened when needed. */
#include "base/toolkit.h"
#include "device/jit.h"
#include "device/traps.h"

#include <stddef.h>

enum { INPUT_CUBIN = 1, INPUT_PTX = 2 };

struct nvjitlink {
  int (*version)(unsigned *major, unsigned *minor);
  int (*create)(void **handle, uint32_t count, const char **options);
  int (*destroy)(void **handle);
  int (*add)(void *handle, int kind, const void *data, size_t size, const char *name);
  int (*complete)(void *handle);
  int (*cubin_size)(void *handle, size_t *size);
  int (*cubin)(void *handle, char *cubin);
  int (*log_size)(void *handle, size_t *size);
  int (*log)(void *handle, char *log);
};

/* In the order of the struct's fields. */
static const char *const symbols[] = {
    "nvJitLinkVersion",        "nvJitLinkCreate",          "nvJitLinkDestroy",
    "nvJitLinkAddData",        "nvJitLinkComplete",        "nvJitLinkGetLinkedCubinSize",
    "nvJitLinkGetLinkedCubin", "nvJitLinkGetErrorLogSize", "nvJitLinkGetErrorLog",
};

static struct error *open_linker(struct nvjitlink *linker) {
  _Static_assert(COUNT_OF(symbols) * sizeof(void *) == sizeof *linker, "one symbol for each field");
  return toolkit_open_functions("nvJitLink", symbols, COUNT_OF(symbols), linker);
}

struct error *nvjitlink_identity(char identity[JIT_IDENTITY_SIZE]) {
  MASK_TRAPS;
  struct nvjitlink linker;
  unsigned major = 0, minor = 0;
  TRY(open_linker(&linker));
  linker.version(&major, &minor);
  snprintf(identity, JIT_IDENTITY_SIZE, "CUDA %u.%u", major, minor);
  return NULL;
}

static struct error *failure(const struct nvjitlink *linker, void *handle, int result) {
  struct error *error = error_new(ERROR_LINK, "nvJitLink failed with error %d", result);
  struct buffer log = {0};
  size_t size;
  if (handle && !linker->log_size(handle, &size) && buffer_extend(&log, size))
    linker->log(handle, log.data);
  for (struct view rest = view_of_string(buffer_text(&log)), line; view_split(&rest, '\n', &line);)
    error_note(error, "nvJitLink", "%.*s", VIEW_ARGUMENTS(line));
  buffer_free(&log);
  return error;
}

struct error *nvjitlink_link(const struct jit_job *job, struct buffer *cubin) {
  MASK_TRAPS;
  struct nvjitlink linker;
  TRY(open_linker(&linker));
  char architecture[32];
  snprintf(architecture, sizeof architecture, "-arch=sm_%u%s", job->sm, job->only_this_gpu ? "a" : "");
  const char *options[] = {architecture, "-no-cache", "-lineinfo"};
  void *handle = NULL;
  size_t size;
  int result = linker.create(&handle, job->line_info ? 3 : 2, options);
  for (size_t i = 0; i < job->inputs.count && !result; i++) {
    const struct jit_input *input = &job->inputs.items[i];
    bool is_ptx = input->kind == JIT_PTX;
    result = linker.add(handle, is_ptx ? INPUT_PTX : INPUT_CUBIN, input->bytes.data, input->bytes.size + is_ptx,
                        input->name);
  }
  if (!result && !(result = linker.complete(handle)) && !(result = linker.cubin_size(handle, &size)) &&
      buffer_extend(cubin, size))
    result = linker.cubin(handle, cubin->data);
  struct error *error = result ? failure(&linker, handle, result) : buffer_check(cubin);
  if (handle)
    linker.destroy(&handle);
  return error;
}
