// Pointers that are swapped inside `kernels` follow their data.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double *from = a, *to = r;
#pragma acc data copy(a[0:n*m], r[0:n*m])
#pragma acc kernels
  for (int it = 0; it < 5; it++) {
#pragma acc loop independent
    for (int i = 1; i < n * m - 1; i++)
      to[i] = from[i - 1] - from[i + 1];
    double *t = from;
    from = to;
    to = t;
  }
  r[0] = from == r;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double *from = a, *to = r;
  for (int it = 0; it < 5; it++) {
    for (int i = 1; i < n * m - 1; i++)
      to[i] = from[i - 1] - from[i + 1];
    double *t = from;
    from = to;
    to = t;
  }
  r[0] = from == r;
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
