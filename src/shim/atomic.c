/* The lock that GCC takes for an atomic update or a reduction that no instruction can do. A library that links libgomp
 * takes libgomp's instead, to share it with the OpenMP code of other libraries. */
#include <sched.h>
#include <stdatomic.h>

void GOMP_atomic_start(void);
void GOMP_atomic_end(void);

static atomic_flag lock = ATOMIC_FLAG_INIT;

void GOMP_atomic_start(void) {
  while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
    sched_yield();
}

void GOMP_atomic_end(void) {
  atomic_flag_clear_explicit(&lock, memory_order_release);
}
