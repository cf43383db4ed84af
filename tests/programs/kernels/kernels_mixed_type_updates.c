// Updates that convert the total in each iteration keep their meaning in `kernels`.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int si = 0, mi = 0;
  unsigned char c = 0;
  long big = 0;
  double alt = 0, d = 1;
  _Bool b = 0;
  unsigned um = 0;
#pragma acc kernels copyin(a[0:n], k[0:n])
  {
    for (int i = 0; i < n; i++)
      si += a[i] / 3;
    for (int i = 0; i < n; i++)
      if (a[i] / 3 > mi)
        mi = a[i] / 3;
    for (int i = 0; i < n; i++)
      if (k[i] > c)
        c = k[i];
    for (int i = 0; i < n; i++)
      big = (int)big + k[i] * 1000000u;
    for (int i = 0; i < n; i++)
      alt = a[i] - alt;
    for (int i = 0; i < n; i++)
      d = (float)d + 1e-9;
    for (int i = 0; i < n; i++)
      b ^= k[i] & 1;
    for (int i = 0; i < n; i++)
      if (k[i] - 5 > um)
        um = k[i] - 5;
  }
  r[0] = si, r[1] = mi, r[2] = c, r[3] = big, r[4] = alt, r[5] = d, r[6] = b, r[7] = um;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int si = 0, mi = 0;
  unsigned char c = 0;
  long big = 0;
  double alt = 0, d = 1;
  _Bool b = 0;
  unsigned um = 0;
  {
    for (int i = 0; i < n; i++)
      si += a[i] / 3;
    for (int i = 0; i < n; i++)
      if (a[i] / 3 > mi)
        mi = a[i] / 3;
    for (int i = 0; i < n; i++)
      if (k[i] > c)
        c = k[i];
    for (int i = 0; i < n; i++)
      big = (int)big + k[i] * 1000000u;
    for (int i = 0; i < n; i++)
      alt = a[i] - alt;
    for (int i = 0; i < n; i++)
      d = (float)d + 1e-9;
    for (int i = 0; i < n; i++)
      b ^= k[i] & 1;
    for (int i = 0; i < n; i++)
      if (k[i] - 5 > um)
        um = k[i] - 5;
  }
  r[0] = si, r[1] = mi, r[2] = c, r[3] = big, r[4] = alt, r[5] = d, r[6] = b, r[7] = um;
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
