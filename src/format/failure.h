/* How a kernel tells the runtime why it has stopped.
 *
 * A GPU's memory cannot be read after a trap, so the first thread to fail writes its message to a report in page-locked
 * host memory, and only then does any thread trap. The report's address is in the image's state: a variable that the
 * device linker defines once in each image whose code names it. */
#ifndef GPULD_FORMAT_FAILURE_H
#define GPULD_FORMAT_FAILURE_H

enum { FAILURE_MESSAGE_SIZE = 16 << 10 };

/* The device library has no standard headers. */
struct failure_report {
  unsigned long refused_size;         /* of the last allocation for which the heap had no room, or 0 */
  char message[FAILURE_MESSAGE_SIZE]; /* empty until a failure */
};

/* For threads that wait for room in the heap. */
struct heap_watch {
  unsigned frees;    /* changes whenever a block is freed */
  unsigned stuck_at; /* one more than `frees` was when a thread last waited in vain */
};

/* For OpenMP's `critical`. */
enum { NAMED_LOCK_COUNT = 128 };
struct named_lock {
  unsigned long key;
  unsigned lock;
};

struct image_state {
  unsigned long mark; /* by which the runtime finds this in the linked image, to fill in the next */
  struct failure_report *report;
  unsigned is_claimed, is_reported;
  unsigned lock; /* for atomic updates that no instruction makes */
  struct heap_watch heap;
  int device_number, device_count;
  struct named_lock named_locks[NAMED_LOCK_COUNT];
};

#define IMAGE_STATE_SYMBOL "gpuld_image_state"
#define IMAGE_STATE_MARK 0x9e1d57a7e0f6b3c5UL

/* The device library has its own `malloc` and `free`, and reaches the driver's under this prefix. */
#define DRIVER_CALL_PREFIX "gpuld_driver_"

#endif
