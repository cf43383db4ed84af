// Chunks that go up, through two kernels and down on three queues all arrive.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc data create(a[0:n*m], r[0:n*m])
  {
    for (int i = 0; i < n; i += 100) {
      int lo = i * m, len = (n - i < 100 ? n - i : 100) * m, q = i / 100 % 3;
#pragma acc update device(a[lo:len]) async(q)
#pragma acc parallel loop async(q)
      for (int j = lo; j < lo + len; j++)
        r[j] = 2 * a[j];
#pragma acc kernels async(q + 3) wait(q)
      for (int j = lo; j < lo + len; j++)
        r[j] += lo;
#pragma acc update self(r[lo:len]) async(q + 3)
    }
#pragma acc wait
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  {
    for (int i = 0; i < n; i += 100) {
      int lo = i * m, len = (n - i < 100 ? n - i : 100) * m, q = i / 100 % 3;
      for (int j = lo; j < lo + len; j++)
        r[j] = 2 * a[j];
      for (int j = lo; j < lo + len; j++)
        r[j] += lo;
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
