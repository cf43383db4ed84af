// Gang, worker, vector and seq routines nest, return values and reduce.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
#pragma acc routine seq
static double sq(double x) {
  return x * x;
}
#pragma acc routine vector
static double dot(int m, const double *x) {
  double s = 0;
  if (m < 3)
    return -1;
#pragma acc loop vector reduction(+:s)
  for (int j = 0; j < m; j++)
    s += sq(x[j]);
  return s;
}
#pragma acc routine worker
static double rows(int m, const double *x) {
  double s = 0;
#pragma acc loop worker reduction(+:s)
  for (int p = 0; p < 11; p++)
    s += dot(m - 10 * p, x + p);
  return s;
}
#pragma acc routine gang
static void all(int n, int m, const double *x, double *y) {
#pragma acc loop gang
  for (int i = 0; i < n; i++)
    y[i] = rows(m, x + i * m);
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel copyin(a[0:n*m]) copy(r[0:n]) num_gangs(100) num_workers(4)
  all(n, m, a, r);
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  all(n, m, a, r);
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
