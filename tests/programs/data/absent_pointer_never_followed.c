// Absent and wild pointers do no harm in a branch not taken, in an empty loop, or when they are only compared.
// flags: -acc -mp=gpu -O2
#include <stdlib.h>
struct extra {
  double *v;
  struct extra *next;
  int on;
};
static __attribute__((noipa)) int run(int n, int none, double *absent, struct extra *wild, struct extra e) {
  int seen = 0;
#pragma acc parallel loop reduction(+:seen)
  for (int i = 0; i < n; i++) {
    if (e.on)
      absent[i * i] = wild->next->v[i], wild->on = e.v[i];
    for (int k = 0; k < none; k++)
      absent[k * i] += e.v[k];
    seen += absent != 0;
  }
#pragma acc parallel loop
  for (int i = 0; i < none; i++)
    absent[i * i] = e.v[i];
#pragma omp target teams distribute parallel for reduction(+:seen)
  for (int i = 0; i < n; i++) {
    if (e.on)
      absent[i] = 1;
    seen++;
  }
  return seen;
}
int main(void) {
  return run(50, 0, malloc(8), (struct extra *)4096, (struct extra){malloc(8), 0, 0}) != 100;
}
