// A loop in `kernels` stays in order when a function reads, through a view, the array that the loop writes.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
struct view {
  double *v;
};
static double behind(const struct view *w, int i) {
  const double *p = w->v;
  return p[i - 1];
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double u[2003];
  struct view w = {u};
  for (int i = 0; i < n; i++)
    u[i] = a[i];
#pragma acc data copy(u) copyin(w, w.v[0:n])
#pragma acc kernels
  for (int i = 1; i < n; i++)
    u[i] += behind(&w, i);
  for (int i = 0; i < n; i++)
    r[i] = u[i];
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double u[2003];
  struct view w = {u};
  for (int i = 0; i < n; i++)
    u[i] = a[i];
  for (int i = 1; i < n; i++)
    u[i] += behind(&w, i);
  for (int i = 0; i < n; i++)
    r[i] = u[i];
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
