// Array-section and user-defined reductions in OpenMP.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
typedef struct {
  double v;
  int at;
} best;
#pragma omp declare reduction(better : best : omp_out = omp_in.v > omp_out.v || (omp_in.v == omp_out.v && omp_in.at < omp_out.at) ? omp_in : omp_out) initializer(omp_priv = {-1e9, 0})
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  best b = {-1e9, 0};
#pragma omp target teams distribute parallel for reduction(+:r[2:10]) reduction(better:b)                              \
                                                               map(to: a[0:n*m], k[0:n*m]) map(tofrom: r[2:10], b)
  for (int i = 0; i < n * m; i++) {
    r[2 + k[i] % 10] += a[i];
    if (a[i] > b.v)
      b.v = a[i], b.at = i;
  }
  r[0] = b.v, r[1] = b.at;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  best b = {-1e9, 0};
  for (int i = 0; i < n * m; i++) {
    r[2 + k[i] % 10] += a[i];
    if (a[i] > b.v)
      b.v = a[i], b.at = i;
  }
  r[0] = b.v, r[1] = b.at;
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
