/* What code that is compiled for the `checked` device calls in the runtime (src/device/checked).
 *
 * A place is one string: the file, a zero, the line, a zero, and the name of a variable, which may be empty. */
#ifndef GPULD_FORMAT_CHECKED_CALLS_H
#define GPULD_FORMAT_CHECKED_CALLS_H

/* Starts the ELF name of every device symbol, which is thus never one that the CPU's compiler knows or calls. */
#define CHECKED_SYMBOL_PREFIX "device."
/* Before a kernel's name, names a `void (void **parameters)` that calls it. */
#define CHECKED_START_PREFIX "start."

struct checked_position {
  unsigned thread[3], block[3], block_size[3], grid_size[3];
  unsigned block_memory_size;
  char *block_memory;
  const char *here; /* the place of the latest call, atomic or barrier */
};

#ifdef __cplusplus
extern "C" {
#endif

/* The running thread's. */
extern struct checked_position *gpuld_checked_position;

/* These come before the access, and return their first argument. */
char *gpuld_checked_read(char *address, unsigned long size, unsigned long alignment, const char *place);
char *gpuld_checked_read_constant(char *address, unsigned long size, unsigned long alignment, const char *place);
char *gpuld_checked_write(char *address, unsigned long size, unsigned long alignment, const char *place);
long gpuld_checked_within(long offset, unsigned long size, unsigned long limit, const char *place);

/* These make the access, of 1, 2, 4 or 8 bytes. */
unsigned long gpuld_checked_atomic_load(char *address, unsigned long size);
void gpuld_checked_atomic_store(char *address, unsigned long size, unsigned long value);
unsigned long gpuld_checked_compare_and_swap(char *address, unsigned long size, unsigned long expected,
                                             unsigned long wanted);
void gpuld_checked_fence(void);
void gpuld_checked_join_blocks(void);

void gpuld_checked_warp_barrier(void);
/* With `is_roaming`, threads may come to it from different places in the code. */
void gpuld_checked_barrier(unsigned number, unsigned threads, int is_roaming);
unsigned gpuld_checked_shuffle(unsigned word, unsigned lane);
unsigned gpuld_checked_shuffle_down(unsigned word, unsigned distance);
/* Lets other threads run. */
void gpuld_checked_yield(void);

/* For the device library. */
char *gpuld_checked_allocate(unsigned long size);
void gpuld_checked_free(char *block);
void gpuld_checked_note_refusal(unsigned long size);
int gpuld_checked_print(const char *format, const char *rest);
/* Ends the kernel, with a message as in format/failure.h. */
__attribute__((noreturn)) void gpuld_checked_fail(const char *message);

#ifdef __cplusplus
}
#endif

#endif
