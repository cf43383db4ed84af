// A work array of variable size, above 128 KB, gives the right value or a named error.
// flags: -mp=gpu -O2
// or refused with: stack|heap
#include <math.h>
#include <stdio.h>
#pragma omp declare target
static double table(double x, int size) {
  volatile double t[size];
  for (int q = 0; q < size; q++)
    t[q] = x + q;
  double s = 0;
  for (int q = 0; q < size; q += 50)
    s += t[q];
  return s;
}
#pragma omp end declare target
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma omp target teams distribute parallel for map(to: a[0:n]) map(tofrom: r[0:n])
  for (int i = 0; i < n; i++)
    r[i] = table(a[i], 200 * m);
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++)
    r[i] = table(a[i], 200 * m);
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
