// A function with a 2 KB work array gives the right value when a `simd` loop calls it.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
#pragma omp declare target
__attribute__((noinline)) static double table(double x, int pick) {
  volatile double t[256];
  for (int q = 0; q < 256; q++)
    t[q] = x + q;
  double s = t[pick % 256];
  for (int q = 0; q < 256; q++)
    s += t[q];
  return s;
}
#pragma omp end declare target
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma omp target teams distribute map(to: a[0:n*m], k[0:n*m]) map(from: r[0:n*m])
  for (int i = 0; i < n; i++) {
#pragma omp parallel for simd
    for (int j = 0; j < m; j++)
      r[i * m + j] = table(a[i * m + j], k[i * m + j]);
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      r[i * m + j] = table(a[i * m + j], k[i * m + j]);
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
