// Host threads that each run reductions on their own queue get their own totals.
// flags: -acc -mp -O2
#include <math.h>
#include <stdio.h>
static double part(const double *x, int len, int q) {
  double s = 0;
#pragma acc parallel loop reduction(+:s) copyin(x[0:len]) async(q)
  for (int i = 0; i < len; i++)
    s += x[i];
#pragma acc wait(q)
#pragma acc parallel loop reduction(+:s) copyin(x[0:len])
  for (int i = 0; i < len; i++)
    s += x[i];
  return s;
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma omp parallel for num_threads(8) schedule(static, 1)
  for (int i = 0; i < 400; i++)
    r[i] = part(a + i * m, m, i % 8);
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < 400; i++)
    r[i] = part(a + i * m, m, i % 8);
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
