// A loop that reduces one section of an array may update other elements of it.
// flags: -acc -O2
// or refused with: reduction
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double *h = r;
#pragma acc parallel loop copyin(a[0:n]) copy(h[0:n+4]) reduction(+:h[0:4])
  for (int i = 0; i < n; i++) {
    h[i % 4] += a[i];
    h[4 + i] += a[i];
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double *h = r;
  for (int i = 0; i < n; i++) {
    h[i % 4] += a[i];
    h[4 + i] += a[i];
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
