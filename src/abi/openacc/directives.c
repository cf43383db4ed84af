/* The directives that launch nothing. With no present table the device is the host, where only their waits are left. */
#include "abi/openacc/caller.h"

#include <stdarg.h>

static struct error *open_region(struct caller *caller, const struct map_request *request, struct data_region *region) {
  struct call *call = &caller->call;
  if (!call->table)
    return NULL;
  TRY(call_touch_items(&caller->call, request));
  struct mapper *mapper = &caller->thread->mapper;
  TRY(region->construct == acc_construct_host_data
          ? map_begin(mapper, call->table, request, NULL, &region->map)
          : TRACED(map_begin(mapper, call->table, request, NULL, &region->map), TRACE_ENTRY, .device = call->device));
  region->device = (struct device_choice){device_kind_of(call->device), device_number_of(call->device)};
  region->mapped = true;
  return NULL;
}

static struct error *close_region(struct caller *caller, const struct data_region *region) {
  struct call *call = &caller->call;
  struct mapper *mapper = &caller->thread->mapper;
  return region->construct == acc_construct_host_data
             ? map_end(mapper, call->table, &region->map)
             : TRACED(map_end(mapper, call->table, &region->map), TRACE_EXIT, .device = call->device);
}

static acc_construct_t construct_of(size_t count, const unsigned short *kinds) {
  return count && map_rule_of(kinds[0]).role == ROLE_USE_DEVICE ? acc_construct_host_data : acc_construct_data;
}

static void abandon_newest_region(void *unused) {
  (void)unused;
  struct thread *thread = thread_get();
  thread_abandon_followed(thread);
  struct data_region region = thread->regions.items[--thread->regions.count];
  if (!region.mapped)
    return;
  struct call call;
  struct error *error = call_begin_on(&call, NULL, region.device);
  map_abandon(&thread->mapper, call.table, &region.map);
  error_free(call_leave(&call, error));
}

/* `host_data` too, whose items come back translated in `addresses`. */
void gpuld_acc_data_start(const struct site_record *site, int flags, size_t count, void **addresses,
                          const size_t *sizes, const unsigned short *kinds) {
  struct thread *thread = thread_get();
  struct data_region region = {.construct = construct_of(count, kinds)};
  if (!VECTOR_RESERVE(&thread->regions, 1))
    runtime_fail(error_no_memory());
  if (!flags_say_host(flags)) {
    struct caller caller;
    struct error *error = caller_begin_directive(&caller, region.construct, site, acc_async_sync);
    if (!error)
      error = open_region(&caller, &(struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL},
                          &region);
    caller_end(&caller, error);
  }
  thread->regions.items[thread->regions.count++] = region;
  struct error *error = failure_defer(abandon_newest_region, NULL);
  if (error) {
    abandon_newest_region(NULL);
    runtime_fail(error);
  }
}

void gpuld_acc_data_end(void) {
  struct thread *thread = thread_get();
  if (!thread->regions.count)
    runtime_fail(error_new(ERROR_USAGE, "a data construct ends on a thread that did not begin it"));
  failure_cancel();
  struct data_region region = thread->regions.items[--thread->regions.count];
  if (!region.mapped)
    return;
  struct caller caller;
  struct error *error = caller_resume(&caller, &region);
  if (error) /* data that stayed present would make a later construct skip its copies */
    map_abandon(&thread->mapper, caller.call.table, &region.map);
  caller_end(&caller, error ? error : close_region(&caller, &region));
}

typedef struct error *directive_action(struct mapper *mapper, struct present_table *table,
                                       const struct map_request *request);

struct directive {
  directive_action *action;
  acc_construct_t construct;
  enum trace_event event;
};

static struct error *wait_for_list(struct caller *caller, int count, va_list *queues) {
  for (int index = 0; index < count; index++)
    TRY(caller_wait_listed(caller, va_arg(*queues, int)));
  return NULL;
}

static struct error *act(struct caller *caller, struct directive directive, struct map_request *request) {
  if (!caller->call.table)
    return NULL;
  request->queue = caller->queue;
  TRY(call_touch_items(&caller->call, request));
  return TRACED(directive.action(&caller->thread->mapper, caller->call.table, request), directive.event,
                caller->call.device, .queue = caller->queue);
}

static void run(struct directive directive, int flags, struct map_request request, int async, int wait_count,
                va_list *queues) {
  if (flags_say_host(flags))
    return;
  struct caller caller;
  struct error *error = caller_begin_directive(&caller, directive.construct, request.site, async);
  if (!error)
    error = wait_for_list(&caller, wait_count, queues);
  caller_end(&caller, error ? error : act(&caller, directive, &request));
}

static struct error *enter(struct mapper *mapper, struct present_table *table, const struct map_request *request) {
  return map_enter(mapper, table, request, NULL);
}

#define DEFINE_DIRECTIVE(name, ...)                                                                                    \
  void name(const struct site_record *site, int flags, size_t count, void **addresses, const size_t *sizes,            \
            const unsigned short *kinds, int async, int wait_count, ...) {                                             \
    va_list queues;                                                                                                    \
    va_start(queues, wait_count);                                                                                      \
    run((struct directive){__VA_ARGS__}, flags,                                                                        \
        (struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL}, async, wait_count, &queues);  \
    va_end(queues);                                                                                                    \
  }

DEFINE_DIRECTIVE(gpuld_acc_enter_data, enter, acc_construct_enter_data, TRACE_ENTRY)
DEFINE_DIRECTIVE(gpuld_acc_exit_data, map_exit, acc_construct_exit_data, TRACE_EXIT)
DEFINE_DIRECTIVE(gpuld_acc_update, map_update, acc_construct_update, TRACE_UPDATE)

/* `declare` in a C or C++ function is one call where the variables come into scope, and one where they leave it. The
 * second has only kinds that unmap. A variable that was only required to be present gets no count. */
static struct error *declare(struct mapper *mapper, struct present_table *table, const struct map_request *request) {
  unsigned short counted[request->count];
  for (size_t index = 0; index < request->count; index++)
    counted[index] = map_rule_of(request->kinds[index]).flags & RULE_CREATES ? request->kinds[index] : MAP_KIND_LINK;
  struct map_request creating = *request;
  creating.kinds = counted;
  struct map_region region;
  TRY(map_begin(mapper, table, request, NULL, &region));
  struct error *error = map_enter(mapper, table, &creating, NULL);
  return error_first(error, map_end(mapper, table, &region));
}

void gpuld_acc_declare(const struct site_record *site, int flags, size_t count, void **addresses, const size_t *sizes,
                       const unsigned short *kinds) {
  if (!count)
    return;
  bool leaves = map_rule_of(kinds[0]).flags & RULE_EXITS && (kinds[0] & 0xff) != MAP_KIND_ALLOC;
  struct directive directive = {leaves ? map_exit : declare, acc_construct_declare, leaves ? TRACE_EXIT : TRACE_ENTRY};
  run(directive, flags, (struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL}, acc_async_sync,
      0, NULL);
}

void gpuld_acc_wait(const struct site_record *site, int async, int wait_count, ...) {
  va_list queues;
  va_start(queues, wait_count);
  struct caller caller;
  struct error *error = caller_begin_directive(&caller, acc_construct_wait, site, async);
  if (!error)
    error = wait_count ? wait_for_list(&caller, wait_count, &queues) : caller_wait_all(&caller);
  va_end(queues);
  caller_end(&caller, error);
}
