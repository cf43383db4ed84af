#include "device/jit.h"

#include "device/cuda_driver.h"
#include "device/loader_lock.h"

#define LOG_SIZE 8192

static CUresult link_inputs(CUlinkState state, const struct jit_job *job, struct buffer *cubin) {
  VECTOR_EACH (struct jit_input, input, &job->inputs) {
    bool is_ptx = input->kind == JIT_PTX;
    CUresult result = cuda->cuLinkAddData(state, is_ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN, input->bytes.data,
                                          input->bytes.size + is_ptx, input->name, 0, NULL, NULL);
    if (result != CUDA_SUCCESS)
      return result;
  }
  void *data;
  size_t size;
  CUresult result = cuda->cuLinkComplete(state, &data, &size);
  if (result == CUDA_SUCCESS)
    buffer_add(cubin, data, size);
  return result;
}

static struct error *link_failure(struct device *device, CUresult result, const char *log) {
  struct error *error = cuda_error(device, "the device link", result);
  if (error->kind == ERROR_OTHER)
    error->kind = result == CUDA_ERROR_NO_BINARY_FOR_GPU ? ERROR_NO_CODE : ERROR_LINK;
  for (struct view rest = view_of_string(log), line; view_split(&rest, '\n', &line);)
    error_note(error, "driver", "%.*s", VIEW_ARGUMENTS(line));
  return error;
}

/* The driver compiles PTX only as new as itself, but runs what a newer toolkit of the same major version makes. */
static struct error *link_newer_ptx(const struct jit_job *job, struct error *from_driver, struct buffer *cubin) {
  struct error *error = nvjitlink_link(job, cubin);
  if (!error) {
    error_free(from_driver);
    return NULL;
  }
  if (from_driver->kind == ERROR_LINK)
    from_driver->kind = ERROR_NO_CODE;
  error_note(from_driver, "then", "%s", error->message);
  error_free(error);
  return error_note(from_driver, "fix", "upgrade the NVIDIA driver, or build machine code for sm_%u", job->sm);
}

struct linking {
  struct device *device;
  const struct jit_job *job;
  struct buffer *cubin;
};

static struct error *link_with_driver(void *context) {
  const struct linking *linking = context;
  struct device *device = linking->device;
  const struct jit_job *job = linking->job;
  struct buffer *cubin = linking->cubin;
  char log[LOG_SIZE] = "";
  int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO};
  void *values[] = {log, (void *)(sizeof log - 1), (void *)(uintptr_t)job->line_info};
  CUlinkState state;
  TRY(CUDA(device, cuLinkCreate, COUNT_OF(options), options, values, &state));
  CUresult result = link_inputs(state, job, cubin);
  cuda->cuLinkDestroy(state);
  if (result == CUDA_SUCCESS)
    return buffer_check(cubin);
  struct error *error = link_failure(device, result, log);
  return result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? link_newer_ptx(job, error, cubin) : error;
}

struct error *jit_link(struct device *device, const struct jit_job *job, struct buffer *cubin) {
  return device ? with_loader_lock(link_with_driver, &(struct linking){device, job, cubin})
                : nvjitlink_link(job, cubin);
}

struct error *jit_identity(struct device *device, char identity[JIT_IDENTITY_SIZE]) {
  if (!device)
    return nvjitlink_identity(identity);
  snprintf(identity, JIT_IDENTITY_SIZE, "%s", device_properties_of(device)->driver);
  return NULL;
}

void jit_job_free(struct jit_job *job) {
  VECTOR_EACH (struct jit_input, input, &job->inputs)
    buffer_free(&input->bytes);
  VECTOR_FREE(&job->inputs);
}
