/* The routines that test and wait for queues. Each has a form for the current device and one that takes a number. */
#include "abi/openacc/caller.h"

#include <sched.h>

static int current_number(void) {
  struct device_choice choice;
  succeed_or_fail(selection_current(&choice));
  return choice.number;
}

static struct error *test(struct caller *caller, int async, bool *idle) {
  struct queue *queue;
  TRY(caller_named_queue(caller, async, &queue));
  *idle = true;
  return queue ? device_is_idle(caller->call.device, queue, idle) : NULL;
}

int gpuld_acc_async_test_device(int queue, int number) {
  struct caller caller;
  bool idle = false;
  struct error *error = caller_begin_on(&caller, number, acc_async_sync);
  caller_end(&caller, error ? error : test(&caller, queue, &idle));
  return idle;
}

int gpuld_acc_async_test_all_device(int number) {
  struct caller caller;
  bool idle = false;
  struct error *error = caller_begin_on(&caller, number, acc_async_sync);
  caller_end(&caller, error ? error : device_all_idle(caller.call.device, &idle));
  return idle;
}

void gpuld_acc_wait_device_async(int queue, int async, int number) {
  struct caller caller;
  struct error *error = caller_begin_on(&caller, number, async);
  caller_end(&caller, error ? error : caller_wait(&caller, queue));
}

void gpuld_acc_wait_all_device_async(int async, int number) {
  struct caller caller;
  struct error *error = caller_begin_on(&caller, number, async);
  caller_end(&caller, error ? error : caller_wait_all(&caller));
}

/* Entries that are acc_async_sync are passed over. `found` stays -1 if all are. */
static struct error *wait_any(struct caller *caller, int count, const int *queues, int *found) {
  for (;; sched_yield()) {
    bool busy = false;
    for (int index = 0; index < count; index++) {
      if (queues[index] == acc_async_sync)
        continue;
      bool idle;
      TRY(test(caller, queues[index], &idle));
      if (idle) {
        *found = index;
        return NULL;
      }
      busy = true;
    }
    if (!busy)
      return NULL;
  }
}

int gpuld_acc_wait_any_device(int count, const int *queues, int number) {
  struct caller caller;
  int found = -1;
  struct error *error = caller_begin_on(&caller, number, acc_async_sync);
  caller_end(&caller, error ? error : wait_any(&caller, count, queues, &found));
  return found;
}

int gpuld_acc_async_test(int queue) {
  return gpuld_acc_async_test_device(queue, current_number());
}

int gpuld_acc_async_test_all(void) {
  return gpuld_acc_async_test_all_device(current_number());
}

void gpuld_acc_wait_queue(int queue) {
  gpuld_acc_wait_device_async(queue, acc_async_sync, current_number());
}

void gpuld_acc_wait_device(int queue, int number) {
  gpuld_acc_wait_device_async(queue, acc_async_sync, number);
}

void gpuld_acc_wait_async(int queue, int async) {
  gpuld_acc_wait_device_async(queue, async, current_number());
}

void gpuld_acc_wait_all(void) {
  gpuld_acc_wait_all_device_async(acc_async_sync, current_number());
}

void gpuld_acc_wait_all_device(int number) {
  gpuld_acc_wait_all_device_async(acc_async_sync, number);
}

void gpuld_acc_wait_all_async(int async) {
  gpuld_acc_wait_all_device_async(async, current_number());
}

int gpuld_acc_wait_any(int count, const int *queues) {
  return gpuld_acc_wait_any_device(count, queues, current_number());
}

void *gpuld_acc_get_cuda_stream(int async) {
  struct caller caller;
  struct error *error = caller_begin(&caller, async);
  void *stream = error ? NULL : device_share_stream(caller.call.device, caller.queue);
  caller_end(&caller, error);
  return stream;
}

static struct error *adopt_stream(struct caller *caller, int async, void *stream) {
  struct queue *queue;
  TRY(caller_named_queue(caller, async, &queue));
  /* Synchronous work is on the null stream already. */
  return queue || stream ? device_adopt_stream(caller->call.device, queue, stream) : NULL;
}

/* Returns whether the device has streams. */
int gpuld_acc_set_cuda_stream(int async, void *stream) {
  struct caller caller;
  struct error *error = caller_begin(&caller, acc_async_sync);
  bool adopted = !error && device_kind_of(caller.call.device) == DEVICE_NVIDIA;
  caller_end(&caller, error ? error : error_prefix(adopt_stream(&caller, async, stream), "acc_set_cuda_stream"));
  return adopted;
}
