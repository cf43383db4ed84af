/* The directives that launch nothing. With no present table the device is the host, where only their waits are left. */
#include "abi/openacc/caller.h"

#include <stdarg.h>

static struct error *open_region(struct caller *caller, const struct map_request *request, struct data_region *region) {
  struct call *call = &caller->call;
  if (!call->table)
    return NULL;
  TRY(call_touch_items(&caller->call, request));
  TRY(map_begin(&caller->thread->mapper, call->table, request, NULL, &region->map));
  region->device = (struct device_choice){device_kind_of(call->device), device_number_of(call->device)};
  region->mapped = true;
  return NULL;
}

static void abandon_newest_region(void) {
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
  struct data_region region = {.mapped = false};
  if (!VECTOR_RESERVE(&thread->regions, 1))
    runtime_fail(error_no_memory());
  if (!flags_say_host(flags)) {
    struct caller caller;
    struct error *error = caller_begin(&caller, site, acc_async_sync);
    if (!error)
      error = open_region(&caller, &(struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL},
                          &region);
    caller_end(&caller, error);
  }
  thread->regions.items[thread->regions.count++] = region;
  struct error *error = failure_defer(abandon_newest_region);
  if (error) {
    abandon_newest_region();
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
  struct call call;
  struct error *error = call_begin_on(&call, region.map.site, region.device);
  if (error) /* data that stayed present would make a later construct skip its copies */
    map_abandon(&thread->mapper, call.table, &region.map);
  call_end(&call, error ? error : map_end(&thread->mapper, call.table, &region.map));
}

typedef struct error *directive_action(struct mapper *mapper, struct present_table *table,
                                       const struct map_request *request);

static struct error *wait_for_list(struct caller *caller, int count, va_list *queues) {
  for (int index = 0; index < count; index++)
    TRY(caller_wait_listed(caller, va_arg(*queues, int)));
  return NULL;
}

static struct error *act(struct caller *caller, directive_action *action, struct map_request *request) {
  if (!caller->call.table)
    return NULL;
  request->queue = caller->queue;
  TRY(call_touch_items(&caller->call, request));
  return action(&caller->thread->mapper, caller->call.table, request);
}

static void run(directive_action *action, int flags, struct map_request request, int async, int wait_count,
                va_list *queues) {
  if (flags_say_host(flags))
    return;
  struct caller caller;
  struct error *error = caller_begin(&caller, request.site, async);
  if (!error)
    error = wait_for_list(&caller, wait_count, queues);
  caller_end(&caller, error ? error : act(&caller, action, &request));
}

static struct error *enter(struct mapper *mapper, struct present_table *table, const struct map_request *request) {
  return map_enter(mapper, table, request, NULL);
}

#define DEFINE_DIRECTIVE(name, action)                                                                                 \
  void name(const struct site_record *site, int flags, size_t count, void **addresses, const size_t *sizes,            \
            const unsigned short *kinds, int async, int wait_count, ...) {                                             \
    va_list queues;                                                                                                    \
    va_start(queues, wait_count);                                                                                      \
    run(action, flags, (struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL}, async,         \
        wait_count, &queues);                                                                                          \
    va_end(queues);                                                                                                    \
  }

DEFINE_DIRECTIVE(gpuld_acc_enter_data, enter)
DEFINE_DIRECTIVE(gpuld_acc_exit_data, map_exit)
DEFINE_DIRECTIVE(gpuld_acc_update, map_update)

/* `declare` in a C or C++ function is one call where the variables come into scope, and one where they leave it. The
 * second has only kinds that unmap. A variable that was only required to be present gets no count. */
static struct error *declare(struct mapper *mapper, struct present_table *table, const struct map_request *request) {
  if (map_rule_of(request->kinds[0]).flags & RULE_EXITS && (request->kinds[0] & 0xff) != MAP_KIND_ALLOC)
    return map_exit(mapper, table, request);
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
  if (count)
    run(declare, flags, (struct map_request){site, NULL, count, addresses, sizes, kinds, .queue = NULL}, acc_async_sync,
        0, NULL);
}

void gpuld_acc_wait(const struct site_record *site, int async, int wait_count, ...) {
  va_list queues;
  va_start(queues, wait_count);
  struct caller caller;
  struct error *error = caller_begin(&caller, site, async);
  if (!error)
    error = wait_count ? wait_for_list(&caller, wait_count, &queues) : caller_wait_all(&caller);
  va_end(queues);
  caller_end(&caller, error);
}
