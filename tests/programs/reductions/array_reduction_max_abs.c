// An array reduction by max may use fmax, and `min` may use a ternary.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double top[100] = {0}, low[100];
  int seen[100] = {0};
  for (int q = 0; q < 100; q++)
    low[q] = 1e9;
#pragma acc parallel loop copyin(a[0:n*m], k[0:n*m]) reduction(max:top) reduction(min:low) reduction(|:seen)
  for (int i = 0; i < n * m; i++) {
    int b = k[i] % 100;
    top[b] = fmax(top[b], fabs(a[i]));
    low[b] = a[i] < low[b] ? a[i] : low[b];
    seen[b] |= 1 << i % 31;
  }
  for (int q = 0; q < 100; q++)
    r[q] = top[q], r[100 + q] = low[q], r[200 + q] = seen[q];
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double top[100] = {0}, low[100];
  int seen[100] = {0};
  for (int q = 0; q < 100; q++)
    low[q] = 1e9;
  for (int i = 0; i < n * m; i++) {
    int b = k[i] % 100;
    top[b] = fmax(top[b], fabs(a[i]));
    low[b] = a[i] < low[b] ? a[i] : low[b];
    seen[b] |= 1 << i % 31;
  }
  for (int q = 0; q < 100; q++)
    r[q] = top[q], r[100 + q] = low[q], r[200 + q] = seen[q];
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
