// Private arrays at gang, worker and vector level each have the right owner.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double g[101], w[101], v[4];
#pragma acc parallel loop gang private(g) copyin(a[0:n*m]) copy(r[0:n*m])
  for (int i = 0; i < n; i++) {
#pragma acc loop worker vector
    for (int j = 0; j < m; j++)
      g[j] = a[i * m + j];
#pragma acc loop worker private(w)
    for (int p = 0; p < 9; p++) {
#pragma acc loop vector private(v)
      for (int j = 0; j < m; j++) {
        for (int q = 0; q < 4; q++)
          v[q] = g[(j + q) % m];
        w[j] = v[p % 4] + p;
      }
      double s = 0;
#pragma acc loop vector reduction(+:s)
      for (int j = 0; j < m; j++)
        s += w[m - 1 - j] * j;
      r[i * m + p] = s;
    }
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double g[101], w[101], v[4];
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      g[j] = a[i * m + j];
    for (int p = 0; p < 9; p++) {
      for (int j = 0; j < m; j++) {
        for (int q = 0; q < 4; q++)
          v[q] = g[(j + q) % m];
        w[j] = v[p % 4] + p;
      }
      double s = 0;
      for (int j = 0; j < m; j++)
        s += w[m - 1 - j] * j;
      r[i * m + p] = s;
    }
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
