// Reductions work when `target`, `teams` and the loop are separate directives.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 1, t = 2, u = 3;
#pragma omp target map(tofrom: s) map(to: a[0:n*m])
#pragma omp teams reduction(+:s)
#pragma omp distribute parallel for reduction(+:s)
  for (int i = 0; i < n * m; i++)
    s += a[i];
#pragma omp target map(tofrom: t, r[0:1]) map(to: a[0:n*m])
#pragma omp teams distribute parallel for reduction(+:t) num_teams(7) thread_limit(64) schedule(dynamic, 3)
  for (int i = 0; i < n * m; i++)
    t += a[i];
#pragma omp target parallel for reduction(+:u) map(tofrom: u) map(to: a[0:n])
  for (int i = 0; i < n; i++)
    u += a[i];
  r[0] = s, r[1] = t, r[2] = u;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double s = 1, t = 2, u = 3;
  for (int i = 0; i < n * m; i++)
    s += a[i];
  for (int i = 0; i < n * m; i++)
    t += a[i];
  for (int i = 0; i < n; i++)
    u += a[i];
  r[0] = s, r[1] = t, r[2] = u;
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
