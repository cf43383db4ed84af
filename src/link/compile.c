#include "link/compile.h"

#include "format/cubin_edit.h"
#include "link/assertion.h"
#include "link/checked_image.h"
#include "link/job.h"
#include "link/merge.h"
#include "link/pointers.h"
#include "link/rename.h"

static struct error *check_architecture(const struct object *object, unsigned sm) {
  bool is_own = object->format == FORMAT_OWN_PTX;
  if (is_own ? object->ptx.sm <= sm : !object->forms.size)
    return NULL;
  struct error *error =
      error_new(ERROR_NO_CODE, "%s has no code for this GPU, which is sm_%u", object->library->path, sm);
  if (is_own)
    error_note(error, "it has", "PTX for sm_%u and newer, from %.*s", object->ptx.sm, VIEW_ARGUMENTS(object->source));
  else
    error_note(error, "it has", "%s, in %.*s", object->forms.data, VIEW_ARGUMENTS(object->source));
  return error_note(error, "fix", "rebuild it with -gpu=cc%u, or nvcc's -arch=sm_%u", sm, sm);
}

static struct error *add_cuda_input(const struct plan *plan, const struct member *member, struct jit_job *job) {
  const struct object *object = member->object;
  TRY(VECTOR_PUSH(&job->inputs, (struct jit_input){.kind = object->format == FORMAT_CUBIN ? JIT_CUBIN : JIT_PTX,
                                                   .name = object->library->path}));
  if (object->sm_suffix == 'a')
    job->only_this_gpu = true;
  struct buffer *code = &job->inputs.items[job->inputs.count - 1].bytes;
  TRY(rename_cuda_object(plan, member, code));
  if (object->format == FORMAT_CUBIN)
    cubin_mark_for(code, job->sm);
  return NULL;
}

static struct error *gather_inputs(const struct plan *plan, struct jit_job *job) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if ((*member)->object->symbols.count)
      TRY(check_architecture((*member)->object, job->sm));
  TRY(VECTOR_PUSH(&job->inputs, (struct jit_input){.kind = JIT_PTX, .name = "gpuld.ptx"}));
  TRY(merge_ptx(plan, &job->inputs.items[0].bytes, &job->line_info));
  job->inputs.count -= job->inputs.items[0].bytes.size == 0;
  VECTOR_EACH (struct member *, member, &plan->members)
    if ((*member)->object->format != FORMAT_OWN_PTX && (*member)->object->symbols.count)
      TRY(add_cuda_input(plan, *member, job));
  TRY(VECTOR_PUSH(&job->inputs, (struct jit_input){.kind = JIT_PTX, .name = "callers.ptx"}));
  TRY(pointers_write_callers(plan, &job->inputs.items[job->inputs.count - 1].bytes));
  job->inputs.count -= job->inputs.items[job->inputs.count - 1].bytes.size == 0;
  if (!plan_has_cuda_assertions(plan))
    return NULL;
  TRY(VECTOR_PUSH(&job->inputs, (struct jit_input){.kind = JIT_PTX, .name = "assertion.ptx"}));
  assertion_define(&job->inputs.items[job->inputs.count - 1].bytes);
  return buffer_check(&job->inputs.items[job->inputs.count - 1].bytes);
}

static struct error *run(struct job *job, struct buffer *cubin) {
  char identity[JIT_IDENTITY_SIZE];
  TRY(jit_identity(job->device, identity));
  job_seal(job, identity);
  TRY(job_keep_inputs(job));
  return job_run(job, cubin);
}

struct error *plan_compile(const struct plan *plan, struct device *device, unsigned sm, struct buffer *cubin) {
  if (device && device_kind_of(device) == DEVICE_CHECKED)
    return checked_image_compile(plan, cubin);
  struct job job = {.jit = {.sm = sm, .is_whole = plan_is_whole(plan)},
                    .device = device,
                    .library = plan->served.items[plan->served.count - 1]->path};
  struct error *error = gather_inputs(plan, &job.jit);
  if (!error && job.jit.inputs.count)
    error = run(&job, cubin);
  jit_job_free(&job.jit);
  return error;
}
