// A structure behind a bare pointer is copied if only the data that it points to was entered.
// flags: -mp=gpu -O2
#include <stdlib.h>

struct state {
  int n, last;
  double *a, dt;
};

static void step(struct state *s) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < s->n; i++) {
    s->a[i] += s->dt;
    if (i == s->n - 1)
      s->last = i;
  }
}

int main(void) {
  static double a[8];
  struct state state = {8, 0, a, 1}, *s = &state;
#pragma omp target enter data map(to : s->a[ : 8])
  step(s);
  s->dt = 2;
  step(s);
#pragma omp target exit data map(from : s->a[ : 8])
  return s->a != a || a[7] != 3 || s->last != 7 ? EXIT_FAILURE : EXIT_SUCCESS;
}
