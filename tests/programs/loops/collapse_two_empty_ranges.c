// A collapsed nest whose limits both lie before their starts does nothing.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int w = k[0] - 3;
#pragma acc parallel copy(r[0:100])
  {
#pragma acc loop seq
    for (int pass = 0; pass < 1; pass++) {
#pragma acc loop gang vector collapse(2)
      for (int p = 0; p < w; p++)
        for (int q = 0; q < w; q++)
          r[0] = 1;
    }
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int w = k[0] - 3;
  {
    for (int pass = 0; pass < 1; pass++) {
      for (int p = 0; p < w; p++)
        for (int q = 0; q < w; q++)
          r[0] = 1;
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
