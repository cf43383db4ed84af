// A long loop over levels fetches its data early, and computes no address through a pointer that it tests first.
// flags: -acc -O2 -lm
#include <math.h>

enum { COUNT = 40, LEVELS = 5 };
#define FOUR(x) (1 / (1 + (x) / (2 + exp(-1 / (3 + (x))))))

struct layout {
  int stride;
  const double *values;
};

#define COLUMN                                                                                                         \
  for (int k = 0; k < levels; k++) {                                                                                   \
    x = FOUR(x + t[k * count + i]);                                                                                    \
    x = FOUR(x);                                                                                                       \
    for (int m = 2; m >= 0; m--)                                                                                       \
      x += t[(m * levels + k) * count + i];                                                                            \
    x = FOUR(x);                                                                                                       \
    x = FOUR(x);                                                                                                       \
    if (extra)                                                                                                         \
      x += extra->values[k * extra->stride + i];                                                                       \
    x += t[order[k] * count + i];                                                                                      \
  }

int main(int count, char **words) {
  static double t[3 * LEVELS * COUNT], total[COUNT];
  const struct layout *extra = (void *)words[count];
  int order[LEVELS] = {4, 2, 0, 1, 3}, levels = LEVELS * count;
  count *= COUNT;
  for (int i = 0; i < 3 * LEVELS * COUNT; i++)
    t[i] = i % 7;
#pragma acc parallel loop copyin(t, order) copyout(total) deviceptr(extra)
  for (int i = 0; i < count; i++) {
    double x = 0;
    COLUMN
    total[i] = x;
  }
  for (int i = 0; i < count; i++) {
    double x = 0;
    COLUMN
    if (fabs(total[i] - x) > 1e-12)
      return 1;
  }
}
