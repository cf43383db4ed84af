// Narrow, unsigned, 64-bit and 128-bit integer arithmetic agrees with the host's.
// flags: -acc -O0
#include <math.h>
#include <stdio.h>
struct bits {
  int a : 5;
  unsigned b : 11;
  signed char c;
  short d;
};
#pragma acc routine seq
__attribute__((noinline)) static signed char narrow(signed char c, unsigned short u, _Bool b, struct bits s) {
  return b ? c / 3 + s.a : (u >> 3) + s.c;
}
static void offloaded(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
#pragma acc parallel loop copyin(k[0:n*m]) copy(r[0:16*n])
  for (int i = 0; i < n; i++) {
    unsigned long x = (k[i] + 1) * 0x9e3779b97f4a7c15ul;
    long s = x;
    double *o = r + 16 * i;
    struct bits t = {s, s >> 8, s >> 20, s >> 30};
    o[0] = (unsigned)((unsigned __int128)x * x >> 64), o[1] = (long)((__int128)s * s % 1000000007),
    o[2] = s / 1000003 % 1001, o[3] = x % 97, o[4] = (x << 13 | x >> 51) & 0xffff;
    o[5] = __builtin_clzl(x) + __builtin_ctzl(x) + __builtin_popcountl(x), o[6] = (signed char)s, o[7] = (short)s / 7,
    o[8] = narrow(s, x, i & 1, t), o[9] = t.a + t.b + t.d;
    o[10] = (float)x, o[11] = (char)x < 0, o[12] = __builtin_bswap32(x), o[13] = (signed char)(k[i] / 8.0 - 100),
    o[14] = (int)s >> (i & 31), o[15] = __builtin_abs((signed char)s);
  }
}
static void reference(int n, int m, double *restrict a, const int *restrict k, double *restrict r) {
  for (int i = 0; i < n; i++) {
    unsigned long x = (k[i] + 1) * 0x9e3779b97f4a7c15ul;
    long s = x;
    double *o = r + 16 * i;
    struct bits t = {s, s >> 8, s >> 20, s >> 30};
    o[0] = (unsigned)((unsigned __int128)x * x >> 64), o[1] = (long)((__int128)s * s % 1000000007),
    o[2] = s / 1000003 % 1001, o[3] = x % 97, o[4] = (x << 13 | x >> 51) & 0xffff;
    o[5] = __builtin_clzl(x) + __builtin_ctzl(x) + __builtin_popcountl(x), o[6] = (signed char)s, o[7] = (short)s / 7,
    o[8] = narrow(s, x, i & 1, t), o[9] = t.a + t.b + t.d;
    o[10] = (float)x, o[11] = (char)x < 0, o[12] = __builtin_bswap32(x), o[13] = (signed char)(k[i] / 8.0 - 100),
    o[14] = (int)s >> (i & 31), o[15] = __builtin_abs((signed char)s);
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
