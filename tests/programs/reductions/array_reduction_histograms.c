// Small and large array reductions, with `continue`, sections and several operators.
// flags: -acc -O2
#include <math.h>
#include <stdio.h>
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  long h[8] = {1};
  double big[997] = {2}, top[5] = {0}, *part = r;
  int cnt[3][4] = {{0}};
#pragma acc parallel loop copyin(a[0:n*m], k[0:n*m]) reduction(+:h, big, cnt, part[10:4]) reduction(max:top)
  for (int i = 0; i < n * m; i++) {
    h[k[i] % 8]++;
    if (a[i] < 0)
      continue;
    big[k[i]] -= a[i], cnt[i % 3][k[i] % 4] += 2, part[10 + i % 4] += a[i];
    if (a[i] + k[i] > top[i % 5])
      top[i % 5] = a[i] + k[i];
  }
  for (int q = 0; q < 997; q++)
    r[100 + q] = big[q] + h[q % 8] + top[q % 5] + cnt[q % 3][q % 4];
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  long h[8] = {1};
  double big[997] = {2}, top[5] = {0}, *part = r;
  int cnt[3][4] = {{0}};
  for (int i = 0; i < n * m; i++) {
    h[k[i] % 8]++;
    if (a[i] < 0)
      continue;
    big[k[i]] -= a[i], cnt[i % 3][k[i] % 4] += 2, part[10 + i % 4] += a[i];
    if (a[i] + k[i] > top[i % 5])
      top[i % 5] = a[i] + k[i];
  }
  for (int q = 0; q < 997; q++)
    r[100 + q] = big[q] + h[q % 8] + top[q % 5] + cnt[q % 3][q % 4];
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
