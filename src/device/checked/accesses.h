/* The check that every load and store passes: is the address device memory that this thread may use? Then races.h
 * judges it. A write is announced before it is made, and judged afterwards, when its value is known. */
#ifndef GPULD_DEVICE_CHECKED_ACCESSES_H
#define GPULD_DEVICE_CHECKED_ACCESSES_H

#include "base/view.h"

/* Judges the latest write. This must come before anything else that the running thread does to shared state. */
void accesses_settle(void);
void accesses_end(void);
/* For what the device library does on its caller's behalf. */
void accesses_check_library(char *address, uint64_t size, bool is_write);

/* Of 1, 2, 4 or 8 bytes. */
static inline uint64_t word_read(const char *address, uint64_t size) {
  uint64_t word = 0;
  if (size == 8)
    memcpy(&word, address, 8);
  else if (size == 4)
    memcpy(&word, address, 4);
  else if (size == 2)
    memcpy(&word, address, 2);
  else
    memcpy(&word, address, 1);
  return word;
}

#endif
