/* Streams and events. Work is numbered as it is queued and finishes in that order, which CUDA always allows. */
#include "fake.h"

static uint64_t queued, finished;

static uint64_t *last_work_in(CUstream stream) {
  return stream ? &resource_here(stream, STREAM)->last_work : &current_gpu()->last_work;
}

void stream_add_work(CUstream stream) {
  require(stream || !stream_is_forbidden(stream), "the legacy stream is used during a capture");
  if (!graph_of(stream))
    *last_work_in(stream) = ++queued;
}

static CUresult wait_for(uint64_t work) {
  if (finished < work)
    finished = work;
  return CUDA_SUCCESS;
}

static CUresult query(uint64_t work) {
  return fake.busy && finished < work ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
  BEGIN(NEEDS_CONTEXT);
  return wait_for(queued);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  BEGIN(NEEDS_CONTEXT);
  require(flags <= CU_STREAM_NON_BLOCKING, "the flags are invalid");
  *stream = resource_new(STREAM)->handle;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  resource_end(resource_here(stream, STREAM));
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  return stream_is_forbidden(stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : wait_for(*last_work_in(stream));
}

CUresult cuStreamQuery(CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  return stream_is_forbidden(stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : query(*last_work_in(stream));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  BEGIN(NEEDS_CONTEXT);
  require(flags == 0, "the flags are invalid");
  struct resource *graph = resource_of(event, EVENT)->graph;
  require(!graph_of(stream) || graph_of(stream) == graph, "a captured stream waits for work outside its graph");
  if (graph)
    resource_here(stream, STREAM)->graph = graph;
  uint64_t awaited = resource_of(event, EVENT)->last_work, *last = last_work_in(stream);
  if (*last < awaited)
    *last = awaited;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  BEGIN(NEEDS_CONTEXT);
  require(flags < 8, "the flags are invalid");
  *event = resource_new(EVENT)->handle;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  BEGIN(NEEDS_CONTEXT);
  resource_end(resource_here(event, EVENT));
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  resource_here(event, EVENT)->graph = graph_of(stream);
  resource_here(event, EVENT)->last_work = *last_work_in(stream);
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  BEGIN(NEEDS_CONTEXT);
  require_no_strict_capture();
  require(!resource_of(event, EVENT)->graph, "the event was recorded in a capture");
  return query(resource_of(event, EVENT)->last_work);
}

CUresult cuEventSynchronize(CUevent event) {
  BEGIN(NEEDS_CONTEXT);
  require_no_strict_capture();
  require(!resource_of(event, EVENT)->graph, "the event was recorded in a capture");
  return wait_for(resource_of(event, EVENT)->last_work);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  BEGIN(NEEDS_CONTEXT);
  resource_here(start, EVENT);
  *milliseconds = 2;
  return query(resource_here(end, EVENT)->last_work);
}
