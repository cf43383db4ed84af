// In a loop of `kernels` that stays on the host, `continue` may leave a block whose array lies on the device.
// flags: -acc -O2 -w
enum { ROWS = 4, N = 500 };

static void sweep(int n, double *restrict a, int offloads) {
#pragma acc kernels copy(a[0 : N]) if (offloads)
  for (int row = 0; row < ROWS; row++) {
    double before[N];
    if (row % 3 == 1)
      continue;
    for (int i = 0; i < n; i++)
      before[i] = a[i] + row;
    for (int i = 0; i < n; i++)
      a[i] = before[n - 1 - i] + i;
  }
}

int main(void) {
  static double got[N], wanted[N];
  sweep(N, got, 1);
  sweep(N, wanted, 0);
  for (int i = 0; i < N; i++)
    if (got[i] != wanted[i])
      return 1;
  return got[0] == 0;
}
