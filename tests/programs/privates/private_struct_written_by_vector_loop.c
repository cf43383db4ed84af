// What an inner loop writes to a structure that is local to the outer loop is there after the loop.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
struct column {
  double v[101];
};
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop copyin(a[0:n*m]) copyout(r[0:n*m])
  for (int i = 0; i < n; i++) {
    struct column t;
#pragma acc loop
    for (int j = 0; j < m; j++)
      t.v[j] = 2 * a[i * m + j];
#pragma acc loop
    for (int j = 0; j < m; j++)
      r[i * m + j] = t.v[m - 1 - j];
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    struct column t;
    for (int j = 0; j < m; j++)
      t.v[j] = 2 * a[i * m + j];
    for (int j = 0; j < m; j++)
      r[i * m + j] = t.v[m - 1 - j];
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
