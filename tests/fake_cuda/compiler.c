/* The driver's compiler of PTX, played by ptxas. Like the real one, it needs no context and loads no library. */
#include "base/toolkit.h"
#include "device/ptx_compiler.h"
#include "fake.h"

enum { COMPILATION_FAILURE = 3 };

struct compiler {
  struct buffer text, cubin, log;
};

static struct buffer ptxas;

__attribute__((constructor)) static void find_ptxas(void) {
  error_free(toolkit_find(TOOLKIT_PROGRAM, "ptxas", &ptxas));
}

int nvPTXCompilerCreate(void **handle, size_t size, const char *text) {
  struct compiler *compiler = *handle = calloc(1, sizeof *compiler);
  require(compiler, "out of host memory");
  buffer_add(&compiler->text, text, size);
  return 0;
}

int nvPTXCompilerDestroy(void **handle) {
  struct compiler *compiler = *handle;
  buffer_free(&compiler->text);
  buffer_free(&compiler->cubin);
  buffer_free(&compiler->log);
  free(compiler);
  *handle = NULL;
  return 0;
}

static struct ptx_job read_options(int count, const char *const *options) {
  struct ptx_job job = {.sm = (unsigned)fake.sm};
  char architecture[32];
  snprintf(architecture, sizeof architecture, "--gpu-name=sm_%u", job.sm);
  require(count && view_starts_with(view_of_string(options[0]), architecture), "the code is not for this GPU");
  job.only_this_gpu = view_ends_with(view_of_string(options[0]), "a");
  for (int i = 1; i < count; i++) {
    bool *flag = !strcmp(options[i], "--generate-line-info")               ? &job.line_info
                 : !strcmp(options[i], "--compile-only")                   ? &job.is_relocatable
                 : view_ends_with(view_of_string(options[i]), "-cache=cs") ? &job.streams
                                                                           : NULL;
    require(flag, "option %s is not faked", options[i]);
    *flag = true;
  }
  return job;
}

int nvPTXCompilerCompile(void *handle, int count, const char *const *options) {
  struct compiler *compiler = handle;
  struct ptx_job job = read_options(count, options);
  job.text = buffer_view(&compiler->text);
  CUresult injected = call_begins(job.is_relocatable ? RELOCATABLE_COMPILE : __func__, NEEDS_NOTHING);
  call_ends(NULL);
  if (injected)
    return (int)injected;
  require(ptxas.size, "the toolkit has no ptxas");
  struct error *error = ptxas_run(buffer_text(&ptxas), &job, &compiler->cubin);
  if (!error)
    return 0;
  require(error->kind == ERROR_LINK, "%s", error->message);
  buffer_add_string(&compiler->log, error->message);
  error_free(error);
  return COMPILATION_FAILURE;
}

int nvPTXCompilerGetCompiledProgramSize(void *handle, size_t *size) {
  *size = ((struct compiler *)handle)->cubin.size;
  return 0;
}

int nvPTXCompilerGetCompiledProgram(void *handle, void *cubin) {
  const struct compiler *compiler = handle;
  memcpy(cubin, compiler->cubin.data, compiler->cubin.size);
  return 0;
}

int nvPTXCompilerGetErrorLogSize(void *handle, size_t *size) {
  *size = ((struct compiler *)handle)->log.size;
  return 0;
}

int nvPTXCompilerGetErrorLog(void *handle, char *log) {
  const struct compiler *compiler = handle;
  memcpy(log, buffer_text(&compiler->log), compiler->log.size + 1);
  return 0;
}
