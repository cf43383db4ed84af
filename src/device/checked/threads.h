/* A running kernel: its blocks, warps and threads. Each thread is a fiber of the host thread that launched the kernel,
 * and runs until it waits, ends, or has used its turn. The next is drawn from the seed.
 *
 * Time is a count that grows at each barrier and fence; races.h compares it with what each thread knows. The device's
 * lock is held throughout, so one kernel runs at a time. */
#ifndef GPULD_DEVICE_CHECKED_THREADS_H
#define GPULD_DEVICE_CHECKED_THREADS_H

#include "device/checked/fiber.h"
#include "device/checked/regions.h"
#include "device/code.h"
#include "format/checked_calls.h"
#include "format/launch.h"

enum { MOST_BLOCK_THREADS = 1024, MOST_WARPS = MOST_BLOCK_THREADS / WARP_SIZE, BARRIER_COUNT = 16 };

enum meeting_kind { MEETING_BARRIER, MEETING_WARP_BARRIER, MEETING_SHUFFLE };

/* A barrier or a shuffle that some threads have reached. */
struct meeting {
  struct thread *waiting; /* the latest first */
  unsigned count, expected;
  enum meeting_kind kind;
  const uintptr_t *frame; /* of the call that brought the latest thread here; null if it may roam */
};

struct warp {
  struct meeting meeting;
  unsigned shuffles, words[2][WARP_SIZE]; /* a fast lane fills one row while a slow one reads the other */
  uint32_t known[MOST_WARPS];             /* all that each warp did up to this time is behind a barrier */
  uint32_t acquired;                      /* as a thread's, for all of its lanes */
};

struct thread {
  struct checked_position position; /* first, since the running thread is known by it */
  struct fiber fiber;
  struct block *block;
  struct warp *warp;
  unsigned rank;
  bool has_ended;
  struct meeting *awaited;
  struct thread *next_waiting;
  const char *last_access;        /* its place */
  uint32_t last_atomic, acquired; /* what others had released by `acquired` is behind a fence */
};

struct block {
  uint32_t number;
  unsigned live, awake; /* threads that have not ended, and those of them that do not wait */
  uint32_t joined;      /* all that other blocks did up to this time is done */
  struct region *shared;
  struct thread *threads;
  struct warp warps[MOST_WARPS];
  struct meeting barriers[BARRIER_COUNT];
};

struct run {
  void (*start)(void **parameters);
  void **parameters;
  struct grid grid;
  uint64_t seed;
  unsigned block_threads;
  uint32_t now;
  unsigned turn;          /* how many more accesses the running thread may make */
  uintptr_t host_address; /* that a report is about, or 0 */
};

extern struct run run;

static inline struct thread *running(void) {
  return (struct thread *)gpuld_checked_position;
}

/* It stops in the end, after which no race is seen. */
static inline uint32_t time_pass(void) {
  return run.now == UINT32_MAX ? run.now : run.now++;
}

/* How many blocks of a size run at once. */
unsigned threads_resident_blocks(unsigned block_threads);
/* Runs the kernel that the first four fields of `run` describe, to its end or its first report. */
MUST_CHECK struct error *threads_run(void);

/* The rest are for the running thread. */
uint32_t threads_random(uint32_t limit);
void thread_wait(struct meeting *meeting);
void threads_wake(struct meeting *meeting);
/* Ends the kernel. */
_Noreturn void threads_fail(struct error *error);

#endif
