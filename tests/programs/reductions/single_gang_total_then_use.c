// With one gang, a loop's total may be used by the next loop of the region.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 0;
#pragma acc parallel num_gangs(1) copy(r[0:n]) copyin(a[0:n])
  {
#pragma acc loop reduction(+:s)
    for (int i = 0; i < n; i++)
      s += a[i];
#pragma acc loop
    for (int i = 0; i < n; i++)
      r[i] = a[i] - s;
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 0;
  {
    for (int i = 0; i < n; i++)
      s += a[i];
    for (int i = 0; i < n; i++)
      r[i] = a[i] - s;
  }
}
enum { N = 2003, M = 101 };
static double a[2][N * M], r[2][N * M];
static int k[N * M];
int main(void) {
  for (int i = 0; i < N * M; i++)
    a[0][i] = a[1][i] = i * 7919L % 1009 - 500, k[i] = i * 31L % 997;
  offloaded(N, M, a[0], k, r[0]);
  reference(N, M, a[1], k, r[1]);
  for (int i = 0; i < N * M; i++)
    if (!(fabs(r[0][i] - r[1][i]) <= 1e-11 * fabs(r[1][i]) || r[0][i] == r[1][i]) || a[0][i] != a[1][i])
      return printf("at %d: r %.15g, want %.15g; a %g, want %g\n", i, r[0][i], r[1][i], a[0][i], a[1][i]), 1;
  return 0;
}
