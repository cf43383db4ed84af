// Directives that macros build with _Pragma take the same clauses as written ones.
// flags: -acc -O2
#include <stdlib.h>
#define SAY(x) _Pragma(#x)
#define UPLOAD(...) SAY(acc enter data copyin(__VA_ARGS__))
#define FETCH(...) SAY(acc update self(__VA_ARGS__) async(1))
#define LOOP(...) SAY(acc parallel loop default(present) async(1) __VA_ARGS__)
#define PICK(n) SAY(acc set device_num(n))
struct mesh {
  long n;
  double *restrict depth;
};
int main(void) {
  struct mesh m = {100, malloc(800)}, *d = &m;
  double *restrict depth = d->depth, low = 1e9, sum = 0;
  long n = d->n;
  for (int i = 0; i < n; i++)
    depth[i] = i + 1;
  PICK(0)
  UPLOAD(depth [0:n])
  LOOP()
  for (long i = 0; i < n; i++)
    depth[i] *= 2;
  LOOP(reduction(min:low) reduction(+:sum))
  for (long i = 0; i < n; i++) {
    low = depth[i] < low ? depth[i] : low;
    sum += depth[i];
  }
  FETCH(depth [0:n])
  SAY(acc wait)
  return !(low == 2 && sum == 10100 && depth[99] == 200);
}
