// Members whose data is present are attached for a region, ends of ranges too. One that the program set is left alone.
// flags: -acc -O2
#include <openacc.h>
#include <stdlib.h>
struct scale {
  double by;
};
struct range {
  double *begin, *end, *own;
  struct scale *scale;
};
int main(void) {
  double *x = calloc(100, sizeof *x), *unused = calloc(100, sizeof *x), *own = acc_malloc(100 * sizeof *x), last;
  struct range r = {x, x + 100, unused, &(struct scale){3}};
#pragma acc enter data copyin(x[0:100], unused[0:100])
#pragma acc enter data copyin(r)
  acc_memcpy_to_device(acc_deviceptr(&r.own), &own, sizeof own);
  for (int round = 0; round < 2; round++) {
#pragma acc parallel loop present(r)
    for (int i = 0; i < 100; i++)
      r.own[i] = r.begin[i] += (r.end - r.begin) * r.scale->by;
  }
#pragma acc exit data copyout(x[0:100], unused[0:100])
  acc_memcpy_from_device(&last, own + 99, sizeof last);
  return x[99] != 600 || last != 600 || unused[99] != 0;
}
