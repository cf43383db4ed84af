// Parallel loops with unsigned, narrow and 64-bit indices and with negative steps run each iteration once.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  long c1 = 0, c2 = 0, c3 = 0, c4 = 0, c5 = 0, c6 = 0;
  short top = 30000 + k[0];
  unsigned char end = 250 + k[0];
#pragma acc parallel loop reduction(+:c1)
  for (size_t i = n * m; i > 0; i--)
    c1 += i;
#pragma acc parallel loop reduction(+:c2)
  for (unsigned i = n * m; i >= 7; i -= 7)
    c2 += i;
#pragma acc parallel loop reduction(+:c3)
  for (short i = 0; i < top; i++)
    c3 += i;
#pragma acc parallel loop reduction(+:c4)
  for (unsigned char i = 0; i < end; i++)
    c4 += i;
#pragma acc parallel loop reduction(+:c5)
  for (long i = 1L << 40; i < (1L << 40) + n * 1000000000L; i += 999999937)
    c5 += i >> 8;
#pragma acc parallel loop reduction(+:c6)
  for (int i = n; i >= -n; i -= m)
    c6 += i * i;
  r[0] = c1, r[1] = c2, r[2] = c3, r[3] = c4, r[4] = c5, r[5] = c6;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  long c1 = 0, c2 = 0, c3 = 0, c4 = 0, c5 = 0, c6 = 0;
  short top = 30000 + k[0];
  unsigned char end = 250 + k[0];
  for (size_t i = n * m; i > 0; i--)
    c1 += i;
  for (unsigned i = n * m; i >= 7; i -= 7)
    c2 += i;
  for (short i = 0; i < top; i++)
    c3 += i;
  for (unsigned char i = 0; i < end; i++)
    c4 += i;
  for (long i = 1L << 40; i < (1L << 40) + n * 1000000000L; i += 999999937)
    c5 += i >> 8;
  for (int i = n; i >= -n; i -= m)
    c6 += i * i;
  r[0] = c1, r[1] = c2, r[2] = c3, r[3] = c4, r[4] = c5, r[5] = c6;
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
