// Where the host chooses between one launch and one for each row, both forms keep every clause of an inner loop.
// flags: -acc -O2 -w
// most launches: 1
enum { ROWS = 24, N = 70 };

#pragma acc routine seq
static void fill(long *work, long start) {
  for (int k = 0; k < 4; k++)
    work[k] = start + k;
}

static long sweep(int n, long *restrict a, int offloads) {
  long first[4], second[4], total = 0;
#pragma acc kernels copy(a[0 : ROWS * N]) if (offloads)
  for (int row = 1; row < ROWS; row++) {
#pragma acc loop worker vector independent reduction(+ : total) private(first, second)
    for (int i = 0; i < n; i++) {
      fill(first, i), fill(second, row * i);
      a[row * N + i] = a[(row - 1) * N + n - 1 - i] + first[i % 4] + second[row % 4];
      total += a[row * N + i];
    }
  }
  return total;
}

int main(void) {
  static long got[ROWS * N], wanted[ROWS * N];
  return sweep(N, got, 1) != sweep(N, wanted, 0);
}
