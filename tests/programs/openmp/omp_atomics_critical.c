// Atomics in nests of loops and `critical` inside one team.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int next = 0;
  double top = -1e9;
  short h[4] = {0};
#pragma omp target teams distribute parallel for simd map(tofrom: next, r[0:n*m], h) map(to: a[0:n*m])
  for (int i = 0; i < n * 10; i++) {
    int slot;
#pragma omp atomic capture
    slot = next++;
    r[10 + slot] += 1;
#pragma omp atomic
    h[i % 4] += 1;
  }
#pragma omp target parallel for map(tofrom: top) map(to: a[0:n])
  for (int i = 0; i < n; i++) {
#pragma omp critical
    top = fmax(top, a[i]);
  }
  r[0] = next, r[1] = top, r[2] = h[1];
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  int next = 0;
  double top = -1e9;
  short h[4] = {0};
  for (int i = 0; i < n * 10; i++) {
    int slot;
    slot = next++;
    r[10 + slot] += 1;
    h[i % 4] += 1;
  }
  for (int i = 0; i < n; i++) {
    top = fmax(top, a[i]);
  }
  r[0] = next, r[1] = top, r[2] = h[1];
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
