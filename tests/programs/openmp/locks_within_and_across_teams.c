// Locks and `critical` exclude the other threads of a warp, and those of other teams.
// flags: -mp=gpu -O2
#include <omp.h>

enum { TEAMS = 6, THREADS = 40, ROUNDS = 2 };

int main(void) {
  omp_lock_t lock;
  omp_nest_lock_t nested;
  int locked = 0, tested = 0, deep = 0, named = 0, unnamed = 0;
#pragma omp target data map(alloc : lock, nested)
  {
#pragma omp target
    {
      omp_init_lock(&lock);
      omp_init_nest_lock(&nested);
    }
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(locked, tested, deep, named, unnamed)
#pragma omp parallel num_threads(THREADS)
    for (int round = 0; round < ROUNDS; round++) {
      omp_set_lock(&lock);
      locked++;
      omp_unset_lock(&lock);
      while (!omp_test_lock(&lock))
        ;
      tested++;
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nested);
      deep += omp_test_nest_lock(&nested);
      omp_unset_nest_lock(&nested);
      omp_unset_nest_lock(&nested);
#pragma omp critical(outer)
      {
        named++;
#pragma omp critical
        unnamed++;
      }
    }
  }
  int all = TEAMS * THREADS * ROUNDS;
  return (locked != all) | (tested != all) << 1 | (deep != 2 * all) << 2 | (named != all) << 3 | (unnamed != all) << 4;
}
