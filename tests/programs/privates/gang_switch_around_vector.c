// `switch`, `continue` and `while` at gang level may surround vector loops.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop gang copyin(a[0:n*m], k[0:n]) copy(r[0:n*m]) num_workers(2)
  for (int i = 0; i < n; i++) {
    double s = 0;
    switch (k[i] % 7) {
    case 0:
      continue;
    case 1:
      s = 4;
    case 2:
#pragma acc loop vector reduction(+:s)
      for (int j = 0; j < m; j++)
        s += a[i * m + j];
      break;
    case 3:
      s = a[i];
      break;
    case 4:
#pragma acc loop worker vector reduction(max:s)
      for (int j = 0; j < m; j++)
        s = fmax(s, a[i * m + j]);
      break;
    case 5:
      s = -a[i + 1];
      break;
    }
#pragma acc loop vector
    for (int j = 0; j < k[i] % m; j++)
      r[i * m + j] = s + j;
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    switch (k[i] % 7) {
    case 0:
      continue;
    case 1:
      s = 4;
    case 2:
      for (int j = 0; j < m; j++)
        s += a[i * m + j];
      break;
    case 3:
      s = a[i];
      break;
    case 4:
      for (int j = 0; j < m; j++)
        s = fmax(s, a[i * m + j]);
      break;
    case 5:
      s = -a[i + 1];
      break;
    }
    for (int j = 0; j < k[i] % m; j++)
      r[i * m + j] = s + j;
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
