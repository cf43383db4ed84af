// A combined loop honours lastprivate, firstprivate, collapse with negative steps, and several reductions.
// flags: -mp=gpu -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double last = 0, w[3] = {1, 2, 3}, s = 1, lo = 1e9;
  unsigned x = 0;
  long p = 1;
  int i, j;
#pragma omp target teams distribute parallel for collapse(2) lastprivate(last, i, j) firstprivate(w)                   \
    reduction(+:s) reduction(min:lo) reduction(^:x) reduction(*:p) map(to: a[0:n*m]) map(tofrom: r[0:n*m])
  for (i = n - 1; i >= 0; i -= 2)
    for (j = m - 1; j > 0; j -= 3) {
      last = a[i * m + j] * w[j % 3];
      if (last < -900)
        continue;
      r[i * m + j] = last, s += last, lo = fmin(lo, last), x ^= i * j, p *= i == j ? -1 : 1;
    }
  r[0] = last, r[1] = s, r[2] = lo, r[3] = x, r[4] = p, r[5] = i, r[6] = j;
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  double last = 0, w[3] = {1, 2, 3}, s = 1, lo = 1e9;
  unsigned x = 0;
  long p = 1;
  int i, j;
  for (i = n - 1; i >= 0; i -= 2)
    for (j = m - 1; j > 0; j -= 3) {
      last = a[i * m + j] * w[j % 3];
      if (last < -900)
        continue;
      r[i * m + j] = last, s += last, lo = fmin(lo, last), x ^= i * j, p *= i == j ? -1 : 1;
    }
  r[0] = last, r[1] = s, r[2] = lo, r[3] = x, r[4] = p, r[5] = i, r[6] = j;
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
