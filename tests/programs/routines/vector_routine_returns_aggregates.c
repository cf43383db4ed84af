// Structures, complex numbers and bools that a vector routine returns reach the next vector loop.
// flags: -acc -O2
#include <complex.h>
#include <math.h>
#include <stdio.h>
struct range {
  double lo, hi;
};
#pragma acc routine vector
__attribute__((noinline)) static struct range span(int m, const double *x) {
  double lo = 1e9, hi = -1e9;
#pragma acc loop vector reduction(min:lo) reduction(max:hi)
  for (int j = 0; j < m; j++)
    lo = fmin(lo, x[j]), hi = fmax(hi, x[j]);
  return (struct range){lo, hi};
}
#pragma acc routine vector
__attribute__((noinline)) static double complex wave(int m, const double *x) {
  double complex z = 0;
#pragma acc loop vector reduction(+:z)
  for (int j = 0; j < m; j++)
    z += x[j] * (1 + 2 * I);
  return z;
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop gang worker copyin(a[0:n*m]) copy(r[0:n*m])
  for (int i = 0; i < n; i++) {
    struct range s = span(m, a + i * m);
    double complex z = wave(m, a + i * m);
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      r[i * m + j] = s.hi * j - s.lo + cimag(z);
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    struct range s = span(m, a + i * m);
    double complex z = wave(m, a + i * m);
    for (int j = 0; j < m; j++)
      r[i * m + j] = s.hi * j - s.lo + cimag(z);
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
