// Ragged and empty rows reduce correctly with workers and lanes.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop gang worker num_workers(8) vector_length(32) copyin(a[0:n*m], k[0:n*m]) copy(r[0:n])
  for (int i = 0; i < n; i++) {
    double s = 0;
    size_t lo = i * m, hi = lo + k[i] % m;
    if (i % 5 == 0)
      continue;
#pragma acc loop vector reduction(+:s)
    for (size_t j = lo; j < hi; j++)
      s += a[j] * a[k[j]];
    r[i] = s;
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    size_t lo = i * m, hi = lo + k[i] % m;
    if (i % 5 == 0)
      continue;
    for (size_t j = lo; j < hi; j++)
      s += a[j] * a[k[j]];
    r[i] = s;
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
