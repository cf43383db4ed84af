/* `parallel`, `serial` and `kernels`, which GCC turns into one call. When the data is present, nothing here or below
 * allocates or copies: the argument block is on the stack, and the thread's mapper reuses its lists. */
#include "abi/openacc/caller.h"
#include "runtime/waits.h"

#include <stdarg.h>

/* GCC's variable arguments are tags, each followed by its own values, and end with a zero. A tag has its code in the
 * top four bits and an operand in the low sixteen. */
enum tag_code {
  TAG_DIMENSIONS = 1, /* the operand has a bit for each dimension that follows */
  TAG_ASYNC = 2,      /* the operand is the queue, unless it is OPERAND_FOLLOWS */
  TAG_WAIT = 3,       /* the operand counts the queues that follow; always after TAG_ASYNC */
};
enum { TAG_CODE_SHIFT = 28, OPERAND_FOLLOWS = 0xffff };

struct clauses {
  int async;
  unsigned wait_count; /* their numbers are the next variable arguments */
};

static struct error *read_dimensions(unsigned mask, va_list *arguments, struct launch *launch) {
  static const char *const names[DIMENSION_COUNT] = {"num_gangs", "num_workers", "vector_length"};
  for (unsigned dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
    int size = mask & 1U << dimension ? va_arg(*arguments, int) : 0;
    if (size < 0)
      return error_new(ERROR_USAGE, "%s is %d, and must be positive", names[dimension], size);
    launch->dimensions[dimension] = (uint32_t)size;
  }
  return NULL;
}

static struct error *read_tags(va_list *arguments, struct clauses *clauses, struct launch *launch) {
  for (unsigned tag; !clauses->wait_count && (tag = va_arg(*arguments, unsigned));) {
    unsigned code = tag >> TAG_CODE_SHIFT, operand = tag & OPERAND_FOLLOWS;
    if (code == TAG_DIMENSIONS)
      TRY(read_dimensions(operand, arguments, launch));
    else if (code == TAG_ASYNC)
      clauses->async = operand == OPERAND_FOLLOWS ? va_arg(*arguments, int) : (int)operand;
    else if (code == TAG_WAIT)
      clauses->wait_count = operand;
    else
      return error_new(ERROR_UNSUPPORTED, "the construct has GCC's launch tag 0x%x, which gpuld does not support", tag);
  }
  return NULL;
}

static struct error *run(struct caller *caller, struct map_request *request, struct launch *launch) {
  struct call *call = &caller->call;
  if (call->table)
    return launch_mapped(call, &caller->thread->mapper, request, launch);
  map_fill_host_block(request, launch->block);
  return launch_kernel(call, launch);
}

void gpuld_defer_wait(void) {
  waits_offer();
}

void gpuld_settle(void) {
  waits_settle();
}

void gpuld_acc_parallel(const struct site_record *site, int flags, void (*function)(void *), size_t count,
                        void **addresses, const size_t *sizes, const unsigned short *kinds, ...) {
  _Alignas(16) char block[site->block_size + 1];
  struct map_request request = {site, NULL, count, addresses, sizes, kinds, .queue = NULL};
  struct launch launch = {.host_function = function,
                          .block = block,
                          .block_size = site->block_size,
                          .may_defer = waits_take_offer(),
                          .item_count = count,
                          .addresses = addresses,
                          .sizes = sizes,
                          .kinds = kinds};
  struct clauses clauses = {acc_async_sync, 0};
  va_list arguments;
  va_start(arguments, kinds);
  struct error *error = read_tags(&arguments, &clauses, &launch);

  /* Under a false `if` the region runs on this thread, which needs the device only to wait for it. */
  bool here = flags_say_host(flags);
  if (!here || clauses.wait_count || error) {
    struct caller caller;
    struct error *failure =
        caller_begin_directive(&caller, acc_construct_parallel, site, here ? acc_async_sync : clauses.async);
    error = error ? error_first(error, failure) : failure;
    for (unsigned index = 0; !error && index < clauses.wait_count; index++)
      error = caller_wait_listed(&caller, va_arg(arguments, int));
    if (!error && !here) {
      request.queue = launch.queue = caller.queue;
      error = TRACED(run(&caller, &request, &launch), TRACE_COMPUTE, caller.call.device, .queue = caller.queue);
    }
    caller_end(&caller, error);
  }
  va_end(arguments);
  if (here) {
    map_fill_host_block(&request, block);
    function(block);
  }
}
