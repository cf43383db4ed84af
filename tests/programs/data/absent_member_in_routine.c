// A member whose data is absent is named, also where a routine goes through it.
// flags: -acc -O2
// refused with: `m.values` is not present
#include <stdlib.h>
struct matrix {
  int n;
  double *values;
};
#pragma acc routine seq
static __attribute__((noinline)) void set(struct matrix *to, int i) {
  to->values[i] = i;
}
int main(void) {
  struct matrix m = {100, calloc(100, 8)};
#pragma acc enter data copyin(m)
#pragma acc parallel loop present(m)
  for (int i = 0; i < m.n; i++)
    set(&m, i);
  return 2;
}
