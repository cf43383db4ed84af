/* The driver's linker, played by nvJitLink: PTX that a GPU would reject is rejected here too. */
#include "device/jit.h"
#include "fake.h"

struct link {
  struct jit_job job;
  struct buffer cubin;
  char *log;
  size_t log_size;
};

/* NOLINTBEGIN(readability-non-const-parameter): the prototypes are CUDA's */
CUresult cuLinkCreate(unsigned count, int *options, void **values, CUlinkState *state) {
  BEGIN(NEEDS_CONTEXT);
  struct link *link = calloc(1, sizeof *link);
  require(link, "out of host memory");
  link->job.sm = (unsigned)fake.sm;
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      link->log = values[i];
    else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
      link->log_size = (uintptr_t)values[i];
    else if (options[i] == CU_JIT_GENERATE_LINE_INFO)
      link->job.line_info = values[i] != NULL;
    else
      require(options[i] == CU_JIT_MAX_REGISTERS, "option %d is not faked", options[i]);
  }
  require(!link->log == !link->log_size, "a log needs both a buffer and a size");
  struct resource *resource = resource_new(LINK);
  resource->data = link;
  *state = resource->handle;
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, int kind, void *data, size_t size, const char *name, unsigned count,
                       int *options, void **values) {
  BEGIN(NEEDS_CONTEXT);
  (void)values;
  struct link *link = resource_of(state, LINK)->data;
  bool is_ptx = kind == CU_JIT_INPUT_PTX;
  require(is_ptx || kind == CU_JIT_INPUT_CUBIN, "input kind %d is not faked", kind);
  require(size && (!is_ptx || ((char *)data)[size - 1] == 0), "the input is empty, or PTX with no terminator");
  for (unsigned i = 0; i < count; i++)
    require(options[i] == CU_JIT_MAX_REGISTERS, "option %d is not faked", options[i]);
  struct jit_input input = {.kind = is_ptx ? JIT_PTX : JIT_CUBIN, .name = strdup(name ? name : "")};
  buffer_add(&input.bytes, data, size - is_ptx);
  require_success(VECTOR_PUSH(&link->job.inputs, input));
  return CUDA_SUCCESS;
}
/* NOLINTEND(readability-non-const-parameter) */

CUresult cuLinkComplete(CUlinkState state, void **cubin, size_t *size) {
  BEGIN(NEEDS_CONTEXT);
  struct link *link = resource_of(state, LINK)->data;
  call_ends(NULL); /* this calls dlopen, whose lock a constructor may hold while it calls the driver */
  struct error *error = nvjitlink_link(&link->job, &link->cubin);
  call_resumes(__func__);
  if (!error) {
    *cubin = link->cubin.data;
    *size = link->cubin.size;
    return CUDA_SUCCESS;
  }
  require(error->kind == ERROR_LINK, "%s", error->message);
  if (link->log)
    snprintf(link->log, link->log_size, "%s", error->message);
  error_free(error);
  return ERROR_CODE_INVALID_PTX;
}

CUresult cuLinkDestroy(CUlinkState state) {
  BEGIN(NEEDS_INIT);
  struct resource *resource = resource_of(state, LINK);
  struct link *link = resource->data;
  VECTOR_EACH (struct jit_input, input, &link->job.inputs) {
    free((char *)input->name);
    buffer_free(&input->bytes);
  }
  VECTOR_FREE(&link->job.inputs);
  buffer_free(&link->cubin);
  resource_end(resource);
  return CUDA_SUCCESS;
}

/* NVRTC asks for the driver's cache this way, and does without it. */
CUresult cuGetExportTable(const void **table, const void *id) {
  (void)id;
  *table = NULL;
  return CUDA_ERROR_NOT_FOUND;
}
