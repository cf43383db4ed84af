/* Barriers and shuffles. A barrier orders the memory accesses of its warps; a shuffle, as on a GPU, orders none.
 *
 * Threads are at different barriers when both the line and the chain of calls differ. Either can differ alone: only one
 * thread may have passed the latest HERE, and two callers can lead to one barrier. */
#include "device/checked/accesses.h"
#include "device/checked/races.h"
#include "device/checked/reports.h"

enum { DEEPEST_PATH = 8 };

/* Device code is compiled with frame pointers. `frame` is that of the function that it called. */
static uint64_t path_from(const struct thread *thread, const uintptr_t *frame) {
  uint64_t path = 1;
  for (int depth = 0; depth < DEEPEST_PATH && fiber_holds(&thread->fiber, (uintptr_t)frame); depth++) {
    path = path * 31 + frame[1];
    frame = (const uintptr_t *)frame[0];
  }
  return path;
}

static bool is_elsewhere(const struct meeting *meeting, const uintptr_t *frame) {
  return running()->position.here != meeting->waiting->position.here && frame && meeting->frame &&
         path_from(running(), frame) != path_from(meeting->waiting, meeting->frame);
}

/* A copy of the two words that start the entry point's frame, which a tail call would give up. */
#define CALLERS_FRAME()                                                                                                \
  ((const uintptr_t[]){*(uintptr_t *)__builtin_frame_address(0), (uintptr_t)__builtin_return_address(0)})

/* True for the last thread to come, which then calls threads_wake. */
static bool arrive(struct meeting *meeting, enum meeting_kind kind, unsigned expected, const uintptr_t *frame) {
  accesses_settle();
  const struct thread *other = meeting->waiting;
  if (other && (meeting->kind != kind || meeting->expected != expected || is_elsewhere(meeting, frame)))
    threads_fail(report_other_barrier(other, kind));
  meeting->kind = kind;
  meeting->expected = expected;
  meeting->frame = frame;
  if (++meeting->count == expected)
    return true;
  thread_wait(meeting);
  return false;
}

static void pass_barrier(struct meeting *meeting, enum meeting_kind kind, unsigned expected, const uintptr_t *frame) {
  if (!arrive(meeting, kind, expected, frame))
    return;
  races_pass_barrier(meeting);
  threads_wake(meeting);
}

void gpuld_checked_barrier(unsigned number, unsigned threads, int is_roaming) {
  if (number >= BARRIER_COUNT || !threads || threads % WARP_SIZE || threads > round_up(run.block_threads, WARP_SIZE))
    threads_fail(report_fault("a block of %u threads has no barrier number %u for %u of them", run.block_threads,
                              number, threads));
  pass_barrier(&running()->block->barriers[number], MEETING_BARRIER,
               threads < run.block_threads ? threads : run.block_threads, is_roaming ? NULL : CALLERS_FRAME());
}

static unsigned lanes_in_warp(void) {
  unsigned left = run.block_threads - running()->rank / WARP_SIZE * WARP_SIZE;
  return left < WARP_SIZE ? left : WARP_SIZE;
}

void gpuld_checked_warp_barrier(void) {
  pass_barrier(&running()->warp->meeting, MEETING_WARP_BARRIER, lanes_in_warp(), CALLERS_FRAME());
}

static unsigned shuffle(unsigned word, unsigned lane, const uintptr_t *frame) {
  struct warp *warp = running()->warp;
  unsigned *words = warp->words[warp->shuffles % 2];
  words[running()->rank % WARP_SIZE] = word;
  if (arrive(&warp->meeting, MEETING_SHUFFLE, lanes_in_warp(), frame)) {
    warp->shuffles++;
    threads_wake(&warp->meeting);
  }
  return words[lane];
}

unsigned gpuld_checked_shuffle(unsigned word, unsigned lane) {
  return shuffle(word, lane % WARP_SIZE, CALLERS_FRAME());
}

unsigned gpuld_checked_shuffle_down(unsigned word, unsigned distance) {
  unsigned lane = running()->rank % WARP_SIZE;
  return shuffle(word, lane + distance < WARP_SIZE ? lane + distance : lane, CALLERS_FRAME());
}
