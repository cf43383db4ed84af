/* The pool, over a back end that only keeps count. */
#include "device/backend.h"
#include "unit.h"

#define MEMORY (UINT64_C(1) << 20)

static struct {
  uint64_t sizes[1024], used;
  unsigned allocations, releases, events, waits;
  bool queue_is_done;
} gpu;

static struct queue queue = {.number = 1};

static struct error *allocate(struct device *device, uint64_t size, uint64_t *address) {
  (void)device;
  if (size > MEMORY - gpu.used)
    return error_new(ERROR_DEVICE_MEMORY, "full");
  gpu.used += gpu.sizes[++gpu.allocations] = size;
  *address = gpu.allocations * MEMORY;
  return NULL;
}

static void release(struct device *device, uint64_t address) {
  (void)device;
  assert_true(gpu.sizes[address / MEMORY]);
  gpu.used -= gpu.sizes[address / MEMORY];
  gpu.sizes[address / MEMORY] = 0;
  gpu.releases++;
}

static struct error *free_memory(struct device *device, uint64_t *size) {
  (void)device;
  *size = MEMORY - gpu.used;
  return NULL;
}

static struct error *event_record(struct device *device, void *stream, void **event) {
  (void)device, (void)stream;
  gpu.events += !*event;
  *event = &gpu;
  return NULL;
}

static bool event_is_done(void *event, bool wait) {
  assert_ptr_equal(event, &gpu);
  gpu.waits += wait;
  return wait || gpu.queue_is_done;
}

static void event_destroy(void *event) {
  assert_ptr_equal(event, &gpu);
  gpu.events--;
}

static const struct device_backend backend = {.allocate = allocate,
                                              .release = release,
                                              .free_memory = free_memory,
                                              .event_record = event_record,
                                              .event_is_done = event_is_done,
                                              .event_destroy = event_destroy};
static struct device device;

static int set_up(void **state) {
  (void)state;
  memset(&gpu, 0, sizeof gpu);
  device = (struct device){.backend = &backend, .kind = DEVICE_NVIDIA, .properties.memory = MEMORY};
  device.pool.limit = device.pool.idle_limit = MEMORY / 2;
  return pthread_mutex_init(&device.pool.lock, NULL);
}

/* Fails the test unless everything is given back. */
static int tear_down(void **state) {
  (void)state;
  pool_destroy(&device, false);
  return gpu.used || gpu.events ? -1 : 0;
}

#define WITH_DEVICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static uint64_t take(uint64_t size) {
  uint64_t address;
  assert_success(device_allocate(&device, size, &address));
  return address;
}

static uint64_t take_and_return(uint64_t size, struct queue *on) {
  uint64_t address = take(size);
  assert_success(device_release(&device, on, address));
  return address;
}

TEST(a_freed_block_serves_its_own_class_only) {
  uint64_t first = take_and_return(10000, NULL);
  assert_int_not_equal(take(5000), first);
  assert_int_not_equal(take(10241), first);
  assert_int_equal(take(10240), first);
  assert_int_not_equal(take(10240), first);
}

TEST(a_block_is_large_enough_and_wastes_an_eighth_at_most) {
  for (uint64_t size = 0; size < MEMORY / 4; size += 1 + size / 23) {
    uint64_t address = take(size);
    assert_in_range(gpu.sizes[address / MEMORY], size ? size : 1, size + size / 8 + DEVICE_ALIGNMENT);
    assert_success(device_release(&device, NULL, address));
  }
}

TEST(a_block_waits_for_the_queue_that_freed_it) {
  uint64_t first = take_and_return(100, &queue);
  assert_int_not_equal(take(100), first);
  gpu.queue_is_done = true;
  assert_int_equal(take(100), first);
  assert_int_equal(gpu.waits, 0);
}

TEST(a_host_far_ahead_of_its_queue_waits_and_does_not_fill_the_device) {
  for (int i = 0; i < 500; i++)
    take_and_return(100, &queue);
  assert_in_range(gpu.allocations, 2, 100);
  assert_int_equal(gpu.waits, 500 - gpu.allocations);
}

TEST(a_block_freed_on_the_null_queue_orders_the_other_queues) {
  take_and_return(100, NULL);
  assert_int_equal(gpu.events, 0);
  device.queues = &queue;
  uint64_t first = take_and_return(100, NULL);
  assert_int_equal(gpu.events, 1);
  assert_int_equal(take(100), first);
}

TEST(a_foreign_stream_makes_every_block_wait) {
  device.has_foreign_stream = true;
  uint64_t first = take_and_return(100, NULL);
  assert_int_not_equal(take(100), first);
}

TEST(the_pool_keeps_no_more_than_its_limit) {
  uint64_t blocks[] = {take(MEMORY / 4), take(MEMORY / 4), take(MEMORY / 4)};
  for (size_t i = 0; i < COUNT_OF(blocks); i++)
    assert_success(device_release(&device, NULL, blocks[i]));
  assert_int_equal(gpu.used, MEMORY / 2);
  assert_int_equal(pool_used(&device.pool), 0);
}

TEST(with_no_pool_sizes_are_exact_and_memory_goes_back_at_once) {
  device.pool.limit = 0;
  assert_int_equal(gpu.sizes[take(1001) / MEMORY], 1001);
  take_and_return(1024, NULL);
  assert_int_equal(gpu.used, 1001);
}

TEST(a_full_device_gets_the_pool_back_and_the_exact_size) {
  take(256);
  take_and_return(MEMORY / 4, &queue);
  take(MEMORY - 256);
  assert_int_equal(gpu.used, MEMORY);
  assert_int_equal(gpu.waits, 1);
}

TEST(running_out_reports_the_sizes) {
  uint64_t address;
  take(4096);
  take_and_return(8192, NULL);
  assert_error(device_allocate(&device, MEMORY, &address), ERROR_DEVICE_MEMORY,
               "1048576 bytes are needed\n"
               "  device     nvidia 0 has 1044480 bytes free of 1048576\n"
               "  in use     4096 bytes");
  assert_error(device_allocate(&device, UINT64_MAX, &address), ERROR_DEVICE_MEMORY, "18446744073709551615 bytes");
}

TEST(only_the_start_of_a_block_in_use_can_be_freed) {
  uint64_t address = take(1024);
  assert_true(device_owns(&device, address + 1023));
  assert_false(device_owns(&device, address + 1024));
  assert_error(device_release(&device, NULL, address + 8), ERROR_USAGE, "not a block");
  assert_success(device_release(&device, NULL, address));
  assert_error(device_release(&device, NULL, address), ERROR_USAGE, "not a block");
  assert_false(device_owns(&device, address));
}

TEST(with_nothing_in_use_the_pool_keeps_only_its_idle_limit) {
  device.pool.idle_limit = 4096;
  uint64_t mapped = take(1024), large = take(65536), late = take(32768);
  assert_success(device_release(&device, NULL, large));
  assert_success(device_release(&device, &queue, late));
  assert_int_equal(gpu.releases, 0);
  assert_success(device_release(&device, NULL, mapped));
  assert_int_equal(gpu.used, 32768);
  assert_int_equal(gpu.waits, 0);
  gpu.queue_is_done = true;
  pool_rest(&device);
  assert_int_equal(gpu.used, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_DEVICE(a_freed_block_serves_its_own_class_only),
      WITH_DEVICE(a_block_is_large_enough_and_wastes_an_eighth_at_most),
      WITH_DEVICE(a_block_waits_for_the_queue_that_freed_it),
      WITH_DEVICE(a_host_far_ahead_of_its_queue_waits_and_does_not_fill_the_device),
      WITH_DEVICE(a_block_freed_on_the_null_queue_orders_the_other_queues),
      WITH_DEVICE(a_foreign_stream_makes_every_block_wait),
      WITH_DEVICE(the_pool_keeps_no_more_than_its_limit),
      WITH_DEVICE(with_nothing_in_use_the_pool_keeps_only_its_idle_limit),
      WITH_DEVICE(with_no_pool_sizes_are_exact_and_memory_goes_back_at_once),
      WITH_DEVICE(a_full_device_gets_the_pool_back_and_the_exact_size),
      WITH_DEVICE(running_out_reports_the_sizes),
      WITH_DEVICE(only_the_start_of_a_block_in_use_can_be_freed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
