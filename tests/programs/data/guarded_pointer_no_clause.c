// A pointer with no clause that is used under a condition is copied, or refused by name.
// flags: -acc -O2
// or refused with: not present|no data clause
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop
  for (int i = 0; i < n * m; i++)
    if (a[i] > 0)
      r[i] = a[i];
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n * m; i++)
    if (a[i] > 0)
      r[i] = a[i];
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
