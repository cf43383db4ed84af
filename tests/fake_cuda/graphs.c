/* Stream capture. A graph remembers only its copies between host and device, and the objects that it owns. */
#include "fake.h"

struct copy {
  void *target;
  const void *source;
  size_t size;
};

static unsigned captures;
static _Thread_local int capture_mode;

struct resource *graph_of(CUstream stream) {
  return stream ? resource_here(stream, STREAM)->graph : NULL;
}

void require_no_strict_capture(void) {
  require(!captures || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED, "a stream is being captured");
}

bool stream_is_forbidden(CUstream stream) {
  return stream ? graph_of(stream) != NULL : captures > 0;
}

bool graph_add_copy(CUstream stream, void *target, const void *source, size_t size) {
  struct resource *graph = graph_of(stream);
  if (!graph)
    return false;
  struct copy *copies = graph->data = reallocarray(graph->data, graph->last_work + 1, sizeof *copies);
  require(copies, "out of host memory");
  copies[graph->last_work++] = (struct copy){target, source, size};
  return true;
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode) {
  BEGIN(NEEDS_INIT);
  int before = capture_mode;
  capture_mode = *mode;
  *mode = before;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, int mode) {
  BEGIN(NEEDS_CONTEXT);
  require(mode == 0 && !graph_of(stream), "only one global capture of a stream is faked");
  resource_here(stream, STREAM)->graph = resource_new(GRAPH);
  captures++;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, void **graph) {
  BEGIN(NEEDS_CONTEXT);
  const struct resource *ended = graph_of(stream);
  require(ended, "the stream is not being captured");
  *graph = ended->handle;
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    if ((*resource)->kind == STREAM && (*resource)->graph == ended)
      (*resource)->graph = NULL;
  captures--;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, int *status) {
  BEGIN(NEEDS_CONTEXT);
  *status = graph_of(stream) != NULL;
  return CUDA_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter): the prototype is CUDA's */
CUresult cuStreamGetCaptureInfo(CUstream stream, int *status, uint64_t *id, void **graph, void *const **dependencies,
                                size_t *dependency_count) {
  BEGIN(NEEDS_CONTEXT);
  require(!id && !dependencies && !dependency_count, "only the graph is faked");
  if ((*status = graph_of(stream) != NULL))
    *graph = graph_of(stream)->handle;
  return CUDA_SUCCESS;
}
/* NOLINTEND(readability-non-const-parameter) */

CUresult cuUserObjectCreate(void **object, void *data, void (*destroy)(void *), unsigned count, unsigned flags) {
  BEGIN(NEEDS_CONTEXT);
  require(count == 1 && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, "the count or flags are not faked");
  struct resource *owner = resource_new(USER_OBJECT);
  owner->destroy = destroy;
  owner->object = data;
  *object = owner->handle;
  return CUDA_SUCCESS;
}

static void end_user_object(struct resource *owner) {
  owner->destroy(owner->object);
  resource_end(owner);
}

CUresult cuUserObjectRelease(void *object, unsigned count) {
  BEGIN(NEEDS_INIT);
  require(count == 1 && !resource_of(object, USER_OBJECT)->graph, "the caller has no such reference");
  end_user_object(resource_of(object, USER_OBJECT));
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(void *graph, void *object, unsigned count, unsigned flags) {
  BEGIN(NEEDS_INIT);
  require(count == 1 && flags == CU_GRAPH_USER_OBJECT_MOVE, "the count or flags are not faked");
  resource_of(object, USER_OBJECT)->graph = resource_of(graph, GRAPH);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(void *graph, CUstream stream) {
  BEGIN(NEEDS_CONTEXT);
  const struct resource *launched = resource_here(graph, GRAPH);
  const struct copy *copies = launched->data;
  stream_add_work(stream);
  for (uint64_t i = 0; i < launched->last_work; i++)
    memcpy(copies[i].target, copies[i].source, copies[i].size);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(void *graph) {
  BEGIN(NEEDS_INIT);
  struct resource *ended = resource_of(graph, GRAPH);
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    if ((*resource)->alive && (*resource)->kind == USER_OBJECT && (*resource)->graph == ended)
      end_user_object(*resource);
  resource_end(ended);
  return CUDA_SUCCESS;
}
