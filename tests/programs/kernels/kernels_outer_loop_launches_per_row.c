// A kernels region whose outer loop cannot be proved parallel does not cost a launch for each row.
// flags: -acc -O2
// most launches: 3
#include <stdlib.h>
__attribute__((noinline)) void row_sums(int n, const int *start, const double *w, double *out) {
#pragma acc kernels copyin(start[0:n + 1], w[0:8 * n]) copyout(out[0:n])
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++) {
      int lo = start[i], hi = start[i + 1];
      double s = 0;
#pragma acc loop vector reduction(+:s)
      for (int k = lo; k < hi; k++)
        s += w[k];
      out[i] = s;
    }
  }
}
int main(void) {
  int n = 2000, *start = malloc((n + 1) * sizeof *start);
  double *w = malloc(8 * n * sizeof *w), *out = malloc(n * sizeof *out);
  for (int i = 0; i <= n; i++)
    start[i] = 8 * i;
  for (int k = 0; k < 8 * n; k++)
    w[k] = 1;
  row_sums(n, start, w, out);
  for (int i = 0; i < n; i++)
    if (out[i] != 8)
      return 1;
  return 0;
}
