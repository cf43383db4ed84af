// A loop limit behind a pointer whose data is absent is refused before the launch.
// flags: -mp=gpu -O2
// refused with: `s` is not present on the device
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
  step(s);
  s->dt = 2;
  step(s);
  return s->a != a || a[7] != 3 || s->last != 7 ? EXIT_FAILURE : EXIT_SUCCESS;
}
