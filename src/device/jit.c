#include "device/jit.h"

#include "device/cuda_driver.h"
#include "device/loader_lock.h"
#include "device/ptx_compiler.h"

#define LOG_SIZE 8192

struct linking {
  struct device *device;
  const struct jit_job *job;
  struct buffer *compiled; /* for each input; empty where it goes to the linker as it is */
  struct buffer *cubin;
};

static CUresult link_inputs(CUlinkState state, const struct linking *linking) {
  for (size_t i = 0; i < linking->job->inputs.count; i++) {
    const struct jit_input *input = &linking->job->inputs.items[i];
    const struct buffer *bytes = linking->compiled[i].size ? &linking->compiled[i] : &input->bytes;
    bool is_ptx = input->kind == JIT_PTX && bytes == &input->bytes;
    CUresult result = cuda->cuLinkAddData(state, is_ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN, bytes->data,
                                          bytes->size + is_ptx, input->name, 0, NULL, NULL);
    if (result != CUDA_SUCCESS)
      return result;
  }
  void *data;
  size_t size;
  CUresult result = cuda->cuLinkComplete(state, &data, &size);
  if (result == CUDA_SUCCESS)
    buffer_add(linking->cubin, data, size);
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
  struct error *error = job->is_whole ? jit_compile(NULL, job, cubin) : nvjitlink_link(job, cubin);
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
  CUresult result = link_inputs(state, linking);
  cuda->cuLinkDestroy(state);
  if (result == CUDA_SUCCESS)
    return buffer_check(cubin);
  struct error *error = link_failure(device, result, log);
  return result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? link_newer_ptx(job, error, cubin) : error;
}

bool jit_open_compiler(struct device *device) {
  return !device || ptx_compiler_open();
}

static struct ptx_job job_for(const struct jit_job *job, const struct jit_input *input) {
  return (struct ptx_job){
      buffer_view(&input->bytes), job->sm, job->only_this_gpu, job->line_info, !job->is_whole, job->streams};
}

struct error *jit_compile(struct device *device, const struct jit_job *job, struct buffer *cubin) {
  struct ptx_job whole = job_for(job, &job->inputs.items[0]);
  return device ? ptx_compile(&whole, cubin) : ptxas_compile(&whole, cubin);
}

/* The linker would compile PTX itself, but under the loader's lock. It still gets what does not compile here, such as
 * code for one family of GPUs, and says what is wrong with the rest. */
static struct error *compile_and_link(struct device *device, const struct jit_job *job, struct buffer *cubin) {
  struct linking linking = {device, job, calloc(job->inputs.count, sizeof(struct buffer)), cubin};
  if (!linking.compiled)
    return error_no_memory();
  for (size_t i = 0; i < job->inputs.count; i++) {
    if (job->inputs.items[i].kind != JIT_PTX || !ptx_compiler_open())
      continue;
    struct ptx_job relocatable = job_for(job, &job->inputs.items[i]);
    struct error *error = ptx_compile(&relocatable, &linking.compiled[i]);
    if (error)
      buffer_free(&linking.compiled[i]);
    error_free(error);
  }
  struct error *error = with_loader_lock(link_with_driver, &linking);
  for (size_t i = 0; i < job->inputs.count; i++)
    buffer_free(&linking.compiled[i]);
  free(linking.compiled);
  return error;
}

struct error *jit_link(struct device *device, const struct jit_job *job, struct buffer *cubin) {
  if (job->is_whole && jit_open_compiler(device)) {
    struct error *error = jit_compile(device, job, cubin);
    return error && error->kind == ERROR_NO_CODE ? link_newer_ptx(job, error, cubin) : error;
  }
  return device ? compile_and_link(device, job, cubin) : nvjitlink_link(job, cubin);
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
