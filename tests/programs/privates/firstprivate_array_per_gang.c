// A firstprivate work array and structure start from the host's values.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
struct coef {
  double c[3];
  int deg;
};
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  struct coef p = {{1, 2, 3}, 2};
  double w[101];
  for (int j = 0; j < m; j++)
    w[j] = j;
#pragma acc parallel loop gang firstprivate(p, w) copyin(a[0:n*m]) copy(r[0:n*m])
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = 1; j < m; j += 2)
      w[j] = a[i * m + j];
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      r[i * m + j] = w[m - 1 - j] * p.c[j % 3];
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  struct coef p = {{1, 2, 3}, 2};
  double w[101];
  for (int j = 0; j < m; j++)
    w[j] = j;
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < m; j += 2)
      w[j] = a[i * m + j];
    for (int j = 0; j < m; j++)
      r[i * m + j] = w[m - 1 - j] * p.c[j % 3];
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
