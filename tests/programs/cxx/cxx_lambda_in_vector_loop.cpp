// A lambda that captures by reference and is written inside the region may be called by lanes.
// flags: -acc -O2
#include <algorithm>
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *__restrict a, const int *__restrict k, double *__restrict r) {
#pragma acc parallel loop gang copyin(a[0:n*m]) copy(r[0:n*m])
  for (int i = 0; i < n; i++) {
    double top = -1e9;
    auto at = [&](int j) { return a[i * m + j]; };
#pragma acc loop vector reduction(max:top)
    for (int j = 0; j < m; j++)
      top = std::max(top, at(j));
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      r[i * m + j] = std::min(at(j), top - 100);
  }
}
static void reference(int n, int m, double *__restrict a, const int *__restrict k, double *__restrict r) {
  for (int i = 0; i < n; i++) {
    double top = -1e9;
    auto at = [&](int j) { return a[i * m + j]; };
    for (int j = 0; j < m; j++)
      top = std::max(top, at(j));
    for (int j = 0; j < m; j++)
      r[i * m + j] = std::min(at(j), top - 100);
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
