// Scalars and indices have their serial values after `kernels`, also after empty loops.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double t = -1, u = -2;
  int i = -3, j = -4, z = k[0], last = -5;
#pragma acc kernels copyin(a[0:n*m]) copy(r[0:n*m])
  {
    for (i = 0; i < n; i++)
      for (j = 0; j < m; j += 2)
        t = a[i * m + j], r[i * m + j] = t;
    for (int p = 0; p < n; p++)
      for (int q = 0; q < z; q++)
        u = a[p], r[p] = u;
    for (int p = 0; p < n; p++) {
      if (a[p] < 0)
        continue;
      last = p;
    }
  }
  r[1] = t, r[3] = u, r[5] = i, r[7] = j, r[9] = last;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double t = -1, u = -2;
  int i = -3, j = -4, z = k[0], last = -5;
  {
    for (i = 0; i < n; i++)
      for (j = 0; j < m; j += 2)
        t = a[i * m + j], r[i * m + j] = t;
    for (int p = 0; p < n; p++)
      for (int q = 0; q < z; q++)
        u = a[p], r[p] = u;
    for (int p = 0; p < n; p++) {
      if (a[p] < 0)
        continue;
      last = p;
    }
  }
  r[1] = t, r[3] = u, r[5] = i, r[7] = j, r[9] = last;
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
