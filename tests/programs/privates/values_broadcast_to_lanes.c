// Every kind of gang-level value reaches the workers and lanes.
// flags: -acc -O2
#include <complex.h>
#include <math.h>
#include <stdio.h>
struct mix {
  char c;
  double d;
  short s;
};
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop gang copyin(a[0:n*m], k[0:n]) copy(r[0:n*m]) num_workers(2) vector_length(64)
  for (int i = 0; i < n; i++) {
    _Bool b = k[i] & 1;
    signed char c = k[i];
    unsigned short u = k[i] * 77;
    float _Complex z = a[i] + I * k[i];
    __int128 w = (__int128)k[i] << 70;
    struct mix x = {k[i] % 100, a[i], -k[i]};
    const double *p = a + k[i];
#pragma acc loop worker vector
    for (int j = 0; j < m; j++)
      r[i * m + j] = (b ? c : u) + cimagf(z * j) + (long)(w >> (60 + j % 9)) + x.c * j + x.d + x.s + p[j];
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    _Bool b = k[i] & 1;
    signed char c = k[i];
    unsigned short u = k[i] * 77;
    float _Complex z = a[i] + I * k[i];
    __int128 w = (__int128)k[i] << 70;
    struct mix x = {k[i] % 100, a[i], -k[i]};
    const double *p = a + k[i];
    for (int j = 0; j < m; j++)
      r[i * m + j] = (b ? c : u) + cimagf(z * j) + (long)(w >> (60 + j % 9)) + x.c * j + x.d + x.s + p[j];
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
