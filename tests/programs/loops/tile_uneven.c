// Tiles that do not divide the nest, with a reduction, cover each iteration once.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 0;
#pragma acc parallel loop tile(32, 7) copyin(a[0:n*m]) copy(r[0:n*m]) reduction(+:s)
  for (int i = n - 1; i >= 1; i--)
    for (int j = 1; j < m; j += 2)
      r[i * m + j] += a[i * m + j], s += a[j];
#pragma acc parallel loop gang vector tile(*, *) copy(r[0:n*m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      r[i * m + j] += 1;
#pragma acc parallel loop gang copy(r[0:n*m])
  for (int i = 0; i < n; i++) {
#pragma acc loop worker vector tile(4, 4)
    for (int p = 0; p < 10; p++)
      for (int q = 0; q < 10; q++)
        r[i * m + p * 10 + q] += p;
  }
  r[0] = s;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 0;
  for (int i = n - 1; i >= 1; i--)
    for (int j = 1; j < m; j += 2)
      r[i * m + j] += a[i * m + j], s += a[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      r[i * m + j] += 1;
  for (int i = 0; i < n; i++) {
    for (int p = 0; p < 10; p++)
      for (int q = 0; q < 10; q++)
        r[i * m + p * 10 + q] += p;
  }
  r[0] = s;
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
