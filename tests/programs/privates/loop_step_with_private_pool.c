// A loop with a step of 2^14 and a private section runs each iteration once.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int total = 1 << 24;
  double store[101], *t = store;
#pragma acc parallel loop gang vector private(t[0:m]) copy(r[0:2000])
  for (int first = 0; first < total; first += 1 << 14) {
    t[m - 1] = 1;
    r[first >> 14] += t[m - 1];
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int total = 1 << 24;
  double store[101], *t = store;
  for (int first = 0; first < total; first += 1 << 14) {
    t[m - 1] = 1;
    r[first >> 14] += t[m - 1];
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
