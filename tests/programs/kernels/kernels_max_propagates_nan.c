// `m = m > x ? m : x` in `kernels` with a NaN last element gives NaN, as the serial loop does.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double top = 0;
  for (int i = 0; i < n * m; i++)
    r[i] = i > 1000 ? NAN : a[i];
#pragma acc kernels copyin(r[0:n*m])
  for (int i = 0; i < n * m; i++)
    top = top > r[i] ? top : r[i];
  for (int i = 0; i < n * m; i++)
    r[i] = 0;
  r[0] = isnan(top) != 0;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double top = 0;
  for (int i = 0; i < n * m; i++)
    r[i] = i > 1000 ? NAN : a[i];
  for (int i = 0; i < n * m; i++)
    top = top > r[i] ? top : r[i];
  for (int i = 0; i < n * m; i++)
    r[i] = 0;
  r[0] = isnan(top) != 0;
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
