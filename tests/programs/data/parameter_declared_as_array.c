// In a clause that moves data, a parameter that is declared with its extents is the whole array.
// flags: -acc -O2
enum { ROWS = 6, COLUMNS = 5 };

static void scale(int n, const double from[restrict n][COLUMNS], double to[static ROWS][COLUMNS], double sums[n + 1]) {
#pragma acc data copyin(readonly : from) create(to) copyout(sums)
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < COLUMNS; j++)
        to[i][j] = 2 * from[i][j];
      sums[i + 1] = to[i][0] + to[i][COLUMNS - 1];
    }
#pragma acc update self(to)
  }
}

static int hidden(int a[100]) {
  int first = a[0];
  {
    int a[2] = {1, 2};
#pragma acc serial copy(a)
    a[1] += first;
    return a[1];
  }
}

int main(void) {
  double from[ROWS][COLUMNS], to[ROWS][COLUMNS] = {{0}}, sums[ROWS + 1] = {0};
  int numbers[100] = {40};
  for (int i = 0; i < ROWS * COLUMNS; i++)
    from[i / COLUMNS][i % COLUMNS] = i;
  scale(ROWS, from, to, sums);
  return to[ROWS - 1][COLUMNS - 1] != 58 || sums[ROWS] != 108 || hidden(numbers) != 42;
}
