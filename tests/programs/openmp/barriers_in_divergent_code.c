// A team's threads meet at a barrier whichever way each came to it, with any number of them taking part.
// flags: -mp=gpu -O2
#include <omp.h>

#pragma omp declare target
__attribute__((noinline)) static int wander(int steps) {
  volatile int place = 0;
  for (int step = 0; step < steps; step++)
    place += step % 3;
  return place < 0;
}

__attribute__((noinline)) static void meet(void) {
#pragma omp barrier
}
#pragma omp end declare target

int main(void) {
  static const int counts[] = {1, 2, 31, 32, 33, 70, 128};
  int wrong = 0;
#pragma omp target teams num_teams(3) thread_limit(128) reduction(+ : wrong)
  for (int which = 0; which < 7; which++) {
    int ring[128], count = counts[which];
#pragma omp parallel num_threads(count) reduction(+ : wrong)
    {
      int own = omp_get_thread_num(), value = own;
      wrong += omp_get_num_threads() != count;
      for (int round = 0; round < 4; round++) {
        if ((own + round) % 3 == 0)
          wrong += wander(own % 7 * 4);
        ring[own] = value;
        meet();
        if ((own + round) % 3 == 0)
          wrong += wander(2);
        value = ring[(own + 1) % count];
#pragma omp barrier
      }
      wrong += value != (own + 4) % count;
    }
  }
  return wrong != 0;
}
