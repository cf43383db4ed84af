// A routine may recurse 200 levels deep.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
#pragma acc routine seq
static double walk(const double *x, int depth) {
  if (!depth)
    return x[0];
  volatile double here[4] = {x[depth], 1, 2, 3};
  double below = walk(x, depth - 1);
  return below + here[depth % 4];
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop copyin(a[0:n*m]) copy(r[0:n])
  for (int i = 0; i < n; i++)
    r[i] = walk(a + i, 2 * m);
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++)
    r[i] = walk(a + i, 2 * m);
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
