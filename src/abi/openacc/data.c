/* The routines that map data. Most are a directive with one item. On the host all data is present, at its own
 * address. A size may be that of a section (format/sections.h). */
#include "abi/openacc/data.h"

#include "abi/openacc/caller.h"

/* The type is unknown, so a copy keeps the original's offset from a 16-byte boundary. */
enum { ALIGNMENT_BITS = 4 };

/* Leaves the table null on the host. */
static struct error *begin(struct caller *caller, const void *host, size_t size, int async) {
  TRY(caller_begin(caller, async));
  struct shape shape;
  shape_read_item(&shape, host, size);
  size = shape.run ? range_size(shape.hull) : 1;
  return caller->call.table && host ? call_touch(&caller->call, (const void *)shape.hull.begin, size) : NULL;
}

void *data_act(const char *routine, enum data_action action, enum map_kind kind, const void *host, size_t size,
               int async) {
  struct caller caller;
  uint64_t device = (uintptr_t)host;
  struct error *error = begin(&caller, host, size, async);
  if (!error && caller.call.table) {
    void *address = (void *)host;
    unsigned short full_kind = kind | ALIGNMENT_BITS << 8;
    struct map_request request = {NULL, routine, 1, &address, &size, &full_kind, .queue = caller.queue};
    struct mapper *mapper = &caller.thread->mapper;
    error = TRACED(action == DATA_ENTER
                       ? map_enter(mapper, caller.call.table, &request, &device)
                       : (action == DATA_EXIT ? map_exit : map_update)(mapper, caller.call.table, &request),
                   (enum trace_event)action, caller.call.device, .queue = caller.queue);
  }
  caller_end(&caller, error);
  return (void *)device;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses */
#define DEFINE_ASYNC(name, pointer, action, kind)                                                                      \
  void gpuld_##name##_async(pointer host, size_t size, int async) {                                                    \
    data_act(#name "_async", action, kind, host, size, async);                                                         \
  }
#define DEFINE_ENTRY(name, kind)                                                                                       \
  DEFINE_ASYNC(name, const void *, DATA_ENTER, kind)                                                                   \
  void *gpuld_##name(const void *host, size_t size) {                                                                  \
    return data_act(#name, DATA_ENTER, kind, host, size, acc_async_sync);                                              \
  }
#define DEFINE_ROUTINE(name, pointer, action, kind)                                                                    \
  DEFINE_ASYNC(name, pointer, action, kind)                                                                            \
  void gpuld_##name(pointer host, size_t size) {                                                                       \
    data_act(#name, action, kind, host, size, acc_async_sync);                                                         \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ENTRY(acc_copyin, MAP_KIND_TO)
DEFINE_ENTRY(acc_create, MAP_KIND_ALLOC)
DEFINE_ROUTINE(acc_copyout, void *, DATA_EXIT, MAP_KIND_FROM)
DEFINE_ROUTINE(acc_copyout_finalize, void *, DATA_EXIT, MAP_KIND_FORCE_FROM)
DEFINE_ROUTINE(acc_delete, const void *, DATA_EXIT, MAP_KIND_RELEASE)
DEFINE_ROUTINE(acc_delete_finalize, const void *, DATA_EXIT, MAP_KIND_DELETE)
DEFINE_ROUTINE(acc_update_device, const void *, DATA_UPDATE, MAP_KIND_FORCE_TO)
DEFINE_ROUTINE(acc_update_self, void *, DATA_UPDATE, MAP_KIND_FORCE_FROM)

static struct error *attach(struct caller *caller, const void *pointer, size_t size) {
  TRY(call_touch(&caller->call, *(void *const *)pointer, 1));
  return map_attach(&caller->thread->mapper, caller->call.table, caller->queue, pointer, size);
}

void attach_descriptor(const void *descriptor, size_t size, int async) {
  struct caller caller;
  struct error *error = begin(&caller, descriptor, size, async);
  if (!error && caller.call.table && descriptor)
    error = attach(&caller, descriptor, size);
  caller_end(&caller, error);
}

void detach_pointer(void **pointer, bool finalize, int async) {
  struct caller caller;
  struct error *error = caller_begin(&caller, async);
  if (!error && caller.call.table)
    error = map_detach(&caller.thread->mapper, caller.call.table, caller.queue, pointer, finalize);
  caller_end(&caller, error);
}

void gpuld_acc_attach(void **pointer) {
  attach_descriptor(pointer, sizeof *pointer, acc_async_sync);
}

void gpuld_acc_attach_async(void **pointer, int async) {
  attach_descriptor(pointer, sizeof *pointer, async);
}

void gpuld_acc_detach(void **pointer) {
  detach_pointer(pointer, false, acc_async_sync);
}

void gpuld_acc_detach_async(void **pointer, int async) {
  detach_pointer(pointer, false, async);
}

void gpuld_acc_detach_finalize(void **pointer) {
  detach_pointer(pointer, true, acc_async_sync);
}

void gpuld_acc_detach_finalize_async(void **pointer, int async) {
  detach_pointer(pointer, true, async);
}

void gpuld_acc_map_data(const void *host, void *device, size_t size) {
  struct caller caller;
  struct error *error = begin(&caller, host, size, acc_async_sync);
  if (!error && caller.call.table)
    error = map_bind(caller.call.table, "acc_map_data", host, (uintptr_t)device, size);
  caller_end(&caller, error);
}

void gpuld_acc_unmap_data(const void *host) {
  struct caller caller;
  struct error *error = begin(&caller, host, 1, acc_async_sync);
  if (!error && caller.call.table)
    error = map_unbind(caller.call.table, "acc_unmap_data", host);
  caller_end(&caller, error);
}

static void *device_address(const void *host, size_t size) {
  struct caller caller;
  void *device = (void *)host;
  struct error *error = begin(&caller, host, size, acc_async_sync);
  if (!error && caller.call.table)
    device = (void *)map_device_address(caller.call.table, host, size);
  caller_end(&caller, error);
  return device;
}

int gpuld_acc_is_present(const void *host, size_t size) {
  if (!section_tag_of(size) || !host)
    return device_address(host, size) != NULL;
  struct caller caller;
  struct shape shape;
  shape_read_item(&shape, host, size);
  struct error *error = begin(&caller, host, size, acc_async_sync);
  bool is_present = error || !caller.call.table || map_is_present(caller.call.table, &shape);
  caller_end(&caller, error);
  return is_present;
}

void *gpuld_acc_deviceptr(const void *host) {
  return device_address(host, 1);
}

void *gpuld_acc_hostptr(const void *device) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  void *host = !error && call.table ? map_host_address(call.table, (uintptr_t)device) : (void *)device;
  call_end(&call, error);
  return host;
}

static struct error *dump(const struct call *call) {
  struct buffer text = {0};
  if (call->table)
    map_describe(call->table, &text);
  bool failed = text.failed;
  const char *summary = call->table ? "  nothing\n" : "  all of the host's memory\n";
  if (!failed)
    fprintf(stderr, "Present on %s device %d:\n%s", device_kind_name(device_kind_of(call->device)),
            device_number_of(call->device), text.size ? buffer_text(&text) : summary);
  buffer_free(&text);
  return failed ? error_no_memory() : NULL;
}

void gpuld_acc_present_dump(void) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  call_end(&call, error ? error : dump(&call));
}
