#include "device/checked/threads.h"

#include "device/checked/accesses.h"
#include "device/checked/races.h"
#include "device/checked/reports.h"
#include "device/emulated.h"

#include <stdlib.h>

enum {
  RESIDENT_THREADS = 1024,
  FEWEST_RESIDENT_BLOCKS = 2,
  MOST_RESIDENT_BLOCKS = 8,
  LONGEST_TURN = 4096,
  DRAWS_PER_WIDE_DRAW = 8192,
};

struct run run;
struct checked_position *gpuld_checked_position;

static struct {
  void *saved; /* the host's stack pointer */
  uint64_t random;
  struct error *error;
  struct block blocks[MOST_RESIDENT_BLOCKS];
  struct thread threads[FEWEST_RESIDENT_BLOCKS * MOST_BLOCK_THREADS];
  struct thread *ready[FEWEST_RESIDENT_BLOCKS * MOST_BLOCK_THREADS];
  unsigned ready_count;
  uint64_t started, first_block;
  bool goes_backwards, has_yielded;
} scheduler;

unsigned threads_resident_blocks(unsigned block_threads) {
  unsigned count = RESIDENT_THREADS / block_threads;
  return count < FEWEST_RESIDENT_BLOCKS ? FEWEST_RESIDENT_BLOCKS
         : count > MOST_RESIDENT_BLOCKS ? MOST_RESIDENT_BLOCKS
                                        : count;
}

/* A linear congruential generator with Knuth's constants, of which only the high half is any good. */
uint32_t threads_random(uint32_t limit) {
  scheduler.random = scheduler.random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)((scheduler.random >> 32) * limit >> 32);
}

static void make_ready(struct thread *thread) {
  scheduler.ready[scheduler.ready_count++] = thread;
}

/* Most draws are among the threads that were woken last, whose stacks are in the cache. */
static struct thread *draw(void) {
  unsigned count = scheduler.ready_count;
  bool is_wide = scheduler.has_yielded || count <= WARP_SIZE || threads_random(DRAWS_PER_WIDE_DRAW) == 0;
  struct thread **drawn = &scheduler.ready[count - 1 - threads_random(is_wide ? count : WARP_SIZE)], *thread = *drawn;
  *drawn = scheduler.ready[--scheduler.ready_count];
  scheduler.has_yielded = false;
  run.turn = 1 + threads_random(LONGEST_TURN);
  return thread;
}

static void thread_body(void);

/* A thread gets its stack when it first runs, so threads that never wait use only a few between them. */
static bool switch_to(struct thread *next, void **saved) {
  if (!next->fiber.stack && !fiber_create(&next->fiber, thread_body))
    return false;
  gpuld_checked_position = &next->position;
  fiber_switch(saved, next->fiber.saved);
  return true;
}

static void check_progress(struct block *block) {
  if (block->live && !block->awake)
    threads_fail(report_deadlock(block));
}

static void leave(void) {
  struct thread *thread = running();
  accesses_settle();
  check_progress(thread->block);
  struct thread *next = draw();
  if (next != thread && !switch_to(next, &thread->fiber.saved))
    threads_fail(error_no_memory());
}

void gpuld_checked_yield(void) {
  scheduler.has_yielded = true;
  make_ready(running());
  leave();
}

void thread_wait(struct meeting *meeting) {
  struct thread *thread = running();
  thread->awaited = meeting;
  thread->next_waiting = meeting->waiting;
  meeting->waiting = thread;
  thread->block->awake--;
  leave();
}

void threads_wake(struct meeting *meeting) {
  for (struct thread *thread = meeting->waiting; thread; thread = thread->next_waiting) {
    thread->awaited = NULL;
    thread->block->awake++;
    make_ready(thread);
  }
  *meeting = (struct meeting){0};
}

void threads_fail(struct error *error) {
  scheduler.error = error;
  fiber_switch(&running()->fiber.saved, scheduler.saved);
  abort();
}

static void split(uint64_t number, const unsigned sizes[3], unsigned index[3]) {
  for (int axis = 0; axis < 3; number /= sizes[axis++])
    index[axis] = (unsigned)(number % sizes[axis]);
}

static void start_block(struct block *block) {
  uint64_t count = grid_blocks(&run.grid), step = scheduler.started++;
  block->number = (uint32_t)((scheduler.first_block + (scheduler.goes_backwards ? count - step : step)) % count);
  block->live = block->awake = run.block_threads;
  block->joined = 0;
  memset(block->warps, 0, round_up(run.block_threads, WARP_SIZE) / WARP_SIZE * sizeof *block->warps);
  memset(block->barriers, 0, sizeof block->barriers);
  emulated_poison((char *)block->shared->begin, region_size(block->shared));
  races_forget(block->shared);
  struct checked_position position = {.block_memory_size = run.grid.shared_size,
                                      .block_memory = (char *)block->shared->begin};
  memcpy(position.block_size, run.grid.threads, sizeof position.block_size);
  memcpy(position.grid_size, run.grid.blocks, sizeof position.grid_size);
  split(block->number, run.grid.blocks, position.block);
  for (unsigned rank = 0; rank < run.block_threads; rank++) {
    block->threads[rank] =
        (struct thread){.position = position, .block = block, .warp = &block->warps[rank / WARP_SIZE], .rank = rank};
    make_ready(&block->threads[rank]);
    for (int axis = 0; axis < 3 && ++position.thread[axis] == run.grid.threads[axis]; axis++)
      position.thread[axis] = 0;
  }
}

/* Gives the next thread, or null at the kernel's end. One that has not started takes over the ended one's stack. */
static struct thread *end_thread(struct thread *thread) {
  struct block *block = thread->block;
  accesses_settle();
  thread->has_ended = true;
  block->awake--;
  block->live--;
  check_progress(block);
  struct fiber fiber = thread->fiber;
  thread->fiber.stack = NULL;
  if (!block->live && scheduler.started < grid_blocks(&run.grid))
    start_block(block);
  struct thread *next = scheduler.ready_count ? draw() : NULL;
  if (next && !next->fiber.stack)
    next->fiber.stack = fiber.stack, next->fiber.saved = NULL;
  else
    fiber_destroy(&fiber);
  return next;
}

static void thread_body(void) {
  struct thread *next;
  do {
    run.start(run.parameters);
    next = end_thread(running());
    gpuld_checked_position = next ? &next->position : NULL;
  } while (next && !next->fiber.saved);
  void *abandoned;
  fiber_switch(&abandoned, next ? next->fiber.saved : scheduler.saved);
}

static struct error *run_blocks(unsigned resident) {
  for (size_t i = 0; i < resident && i < grid_blocks(&run.grid); i++) {
    struct block *block = &scheduler.blocks[i];
    block->threads = &scheduler.threads[i * run.block_threads];
    if (!(block->shared = region_create(REGION_SHARED, run.grid.shared_size)))
      return error_no_memory();
    start_block(block);
  }
  if (!switch_to(draw(), &scheduler.saved))
    return error_no_memory();
  gpuld_checked_position = NULL;
  return scheduler.error;
}

static struct error *check_grid(const struct grid *grid) {
  uint64_t threads = (uint64_t)grid->threads[0] * grid->threads[1] * grid->threads[2];
  if (threads && threads <= MOST_BLOCK_THREADS && grid->threads[2] <= 64 && grid->shared_size <= SHARED_MEMORY_LIMIT &&
      grid_blocks(grid) && grid_blocks(grid) <= UINT32_MAX && grid->blocks[1] <= UINT16_MAX &&
      grid->blocks[2] <= UINT16_MAX)
    return NULL;
  return error_new(ERROR_USAGE, "a GPU cannot launch %ux%ux%u blocks of %ux%ux%u threads and %u shared bytes",
                   grid->blocks[0], grid->blocks[1], grid->blocks[2], grid->threads[0], grid->threads[1],
                   grid->threads[2], grid->shared_size);
}

struct error *threads_run(void) {
  TRY(check_grid(&run.grid));
  run.block_threads = run.grid.threads[0] * run.grid.threads[1] * run.grid.threads[2];
  run.now = 1;
  scheduler.random = run.seed * UINT64_C(0x9e3779b97f4a7c15);
  scheduler.error = NULL;
  scheduler.has_yielded = false;
  scheduler.ready_count = 0;
  scheduler.started = 0;
  scheduler.first_block = threads_random((uint32_t)grid_blocks(&run.grid));
  scheduler.goes_backwards = threads_random(2);
  struct error *error = run_blocks(threads_resident_blocks(run.block_threads));
  for (struct block *block = scheduler.blocks; block < scheduler.blocks + MOST_RESIDENT_BLOCKS && block->shared;
       block++) {
    region_free(block->shared);
    block->shared = NULL;
    for (unsigned rank = 0; rank < run.block_threads; rank++)
      fiber_destroy(&block->threads[rank].fiber);
  }
  accesses_end();
  return error;
}
