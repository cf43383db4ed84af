// Threads may run queued regions at once on one structure whose member has no clause.
// flags: -acc -mp -O2
#include <stdlib.h>
struct table {
  double *v;
};
static double total(struct table *t, int queue) {
  double sum = 0;
#pragma acc parallel loop present(t[0:1]) reduction(+:sum) async(queue)
  for (int i = 0; i < 64; i++)
    sum += t->v[i];
#pragma acc wait(queue)
  return sum;
}
int main(void) {
  struct table t = {calloc(64, 8)};
  double *v = t.v, all = 0;
  v[5] = 1;
#pragma acc enter data copyin(v[0:64])
#pragma acc enter data copyin(t)
#pragma omp parallel for num_threads(4) reduction(+:all)
  for (int k = 0; k < 200; k++)
    all += total(&t, k % 4);
#pragma acc exit data copyout(t)
  return all != 200 || t.v != v ? 2 : 0;
}
