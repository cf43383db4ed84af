// A table that is local to the body of a `simd` loop holds its initial values.
// flags: -mp=gpu -O2
#include <stdio.h>
int main(void) {
  static int r[50][100];
#pragma omp target teams distribute map(from: r)
  for (int i = 0; i < 50; i++) {
#pragma omp parallel for simd
    for (int j = 0; j < 100; j++) {
      int w[3] = {1, 2, j};
      r[i][j] = w[(i + j) % 3];
    }
  }
  for (int i = 0; i < 50; i++)
    for (int j = 0; j < 100; j++)
      if (r[i][j] != ((i + j) % 3 == 2 ? j : (i + j) % 3 + 1))
        return printf("r[%d][%d] is %d\n", i, j, r[i][j]), 1;
  return 0;
}
