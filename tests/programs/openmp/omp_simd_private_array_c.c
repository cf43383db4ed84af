// Each lane of a `simd` loop in a team has its own private array, which it may pass to a function.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
#pragma omp declare target
__attribute__((noinline)) static void fill(double *t, double x) {
  for (int q = 0; q < 6; q++)
    t[q] = x * q;
}
#pragma omp end declare target
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double t[6];
#pragma omp target teams distribute map(to: a[0:n*m], k[0:n*m]) map(tofrom: r[0:n*m])
  for (int i = 0; i < 50; i++) {
#pragma omp parallel for simd private(t)
    for (int j = 0; j < m; j++) {
      fill(t, a[i * m + j]);
      r[i * m + j] = t[k[i * m + j] % 6];
    }
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double t[6];
  for (int i = 0; i < 50; i++) {
    for (int j = 0; j < m; j++) {
      fill(t, a[i * m + j]);
      r[i * m + j] = t[k[i * m + j] % 6];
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
