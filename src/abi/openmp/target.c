/* The `target` construct. It has finished on return, which `nowait` allows. */
#include "abi/openmp/thread.h"
#include "runtime/waits.h"

/* GCC's arguments end with a null. Each has a kind of device in its low bits, 0 for all, then what it sets, then a
 * value, unless that is the next word. A value is 0 for no clause, and -1 when only the device can work it out. */
enum {
  ARGUMENT_DEVICE = 0x7f,
  ARGUMENT_VALUE_FOLLOWS = 0x80,
  ARGUMENT_SETS = 0xff00,
  SETS_TEAMS = 0x100,
  SETS_THREADS = 0x200,
  VALUE_SHIFT = 16,
  NO_TEAMS_CONSTRUCT = -2, /* where GCC 12 gives 1 */
};

static void read_counts(void **arguments, struct launch *launch) {
  while (*arguments) {
    intptr_t word = (intptr_t)*arguments++;
    intptr_t value = word & ARGUMENT_VALUE_FOLLOWS ? (intptr_t)*arguments++ : word >> VALUE_SHIFT;
    uint32_t count = value < 0 ? 0 : value > INT32_MAX ? INT32_MAX : (uint32_t)value;
    if ((word & (ARGUMENT_SETS | ARGUMENT_DEVICE)) == SETS_TEAMS)
      launch->teams = value == NO_TEAMS_CONSTRUCT ? 1 : count;
    else if ((word & (ARGUMENT_SETS | ARGUMENT_DEVICE)) == SETS_THREADS)
      launch->thread_limit = count;
  }
}

static void run_host_copy(void *block) {
  const struct openmp_thread *thread = openmp_thread();
  thread->isolate(thread->function, block);
}

static bool needs_copy(const struct map_request *request, size_t index) {
  return map_rule_of(request->kinds[index]).role == ROLE_PRIVATE && request->addresses[index] &&
         !request->site->items[index].inline_offset;
}

/* A region works on its firstprivate items where they lie. Returns the bytes that their copies take after `base`. */
static size_t copy_private_items(const struct map_request *request, void **slots, char *base) {
  size_t size = 0;
  for (size_t index = 0; index < request->count; index++) {
    if (base && map_joins_private_array(request, index) && slots[index - 2])
      *(void **)slots[index - 2] = slots[index - 1];
    if (!needs_copy(request, index))
      continue;
    size_t alignment = (size_t)1 << (request->kinds[index] >> 8);
    if (base)
      slots[index] =
          memcpy((void *)round_up((uintptr_t)base + size, alignment), request->addresses[index], request->sizes[index]);
    size += alignment + request->sizes[index];
  }
  return size;
}

static struct error *run_on_host(const struct map_request *request, void *block) {
  size_t size = copy_private_items(request, block, NULL);
  char *copies = size ? malloc(size) : NULL;
  if (size && !copies)
    return error_no_memory();
  map_fill_host_block(request, block);
  copy_private_items(request, block, copies);
  struct error *error = failure_catch(run_host_copy, block);
  free(copies);
  return error;
}

void gpuld_omp_target(const struct openmp_directive *directive, void (*function)(void *), void **arguments,
                      openmp_isolator *isolate) {
  _Alignas(16) char block[directive->site->block_size + 1];
  struct launch launch = {.host_function = run_host_copy,
                          .block = block,
                          .block_size = directive->site->block_size,
                          .may_defer = waits_take_offer(),
                          .item_count = directive->count,
                          .addresses = directive->addresses,
                          .sizes = directive->sizes,
                          .kinds = directive->kinds};
  read_counts(arguments, &launch);
  struct openmp_thread *thread = openmp_thread();
  struct call call;
  struct error *error = openmp_call_begin(&call, directive);
  if (!error) {
    struct openmp_region *outer = thread->region;
    struct openmp_region region = {.device = call.table ? device_number_of(call.device) : 0,
                                   .is_emulated = call.table != NULL,
                                   .team_count = 1,
                                   .thread_limit = launch.thread_limit};
    thread->region = &region;
    thread->function = function;
    thread->isolate = isolate;
    struct map_request request = openmp_request(directive);
    error = call.table ? launch_mapped(&call, &thread->mapper, &request, &launch) : run_on_host(&request, block);
    thread->region = outer;
  }
  call_end(&call, error);
}
