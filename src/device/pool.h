/* A device's memory pool. Private to this folder. */
#ifndef GPULD_DEVICE_POOL_H
#define GPULD_DEVICE_POOL_H

#include "device/device.h"

#include <pthread.h>
#include <stdatomic.h>

#define POOL_CLASSES (64 * 8)

struct pool_block;

struct pool_list {
  struct pool_block *first, *last;
  unsigned count;
};

struct pool {
  pthread_mutex_t lock;
  void *blocks; /* a tsearch tree of every block, by address */
  struct pool_list ready[POOL_CLASSES], waiting[POOL_CLASSES], captured;
  _Atomic uint64_t graph_releases; /* as many as there had been when it last looked through `captured` */
  uint64_t used;                   /* bytes handed out */
  _Atomic uint64_t lasting;        /* those of them that are never given back */
  _Atomic uint64_t kept;           /* bytes in the lists */
  uint64_t limit, idle_limit;      /* the most that those may hold, and the most once only lasting blocks are used */
};

/* `device_is_gone` when its memory has already vanished with its context. */
void pool_destroy(struct device *device, bool device_is_gone);
/* Applies the idle limit, if it holds now. */
void pool_rest(struct device *device);
bool pool_holds(struct pool *pool, uint64_t address);
uint64_t pool_used(struct pool *pool);

#endif
