// A team may have hundreds of threads, a `parallel` inside another has one, and an orphaned loop binds to its caller's.
// flags: -mp=gpu -O2
#include <omp.h>

#pragma omp declare target
__attribute__((noinline)) static void fill(int *row, int n) {
#pragma omp for
  for (int i = 0; i < n; i++)
    row[i] += i;
}

__attribute__((noinline)) static long total(const int *row, int n) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += row[i];
  return sum;
}
#pragma omp end declare target

int main(void) {
  int wrong = 0;
#pragma omp target teams num_teams(2) thread_limit(1024) reduction(+ : wrong)
  {
    int row[1500] = {0}, threads = 0, highest = 0;
#pragma omp parallel reduction(+ : wrong, threads) reduction(max : highest)
    {
      int own = highest = omp_get_thread_num();
      threads++;
      fill(row, 1500);
      wrong += total(row, 4) != 6;
#pragma omp parallel num_threads(4) reduction(+ : wrong)
      wrong += omp_get_level() != 2 || omp_get_num_threads() != 1 || omp_get_ancestor_thread_num(1) != own;
      wrong += omp_get_thread_num() != own;
    }
    wrong += threads < 256 || highest != threads - 1 || total(row, 1500) != 1500 * 1499 / 2;
  }
  return wrong != 0;
}
