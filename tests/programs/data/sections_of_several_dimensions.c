// A C section may have gaps, or go through pointers, in every clause and under both models.
// flags: -acc -mp=gpu -O2
#include <stdlib.h>
struct field {
  float **rows;
};
static int box(int n, int m, double a[n][m]) {
#pragma acc enter data copyin(a[0:n][:])
#pragma acc kernels present(a[1:n-2][1:m-2])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 1;
#pragma acc update self(a[0:n][2])
#pragma omp target update from(a[1:2][4:m-5])
#pragma acc exit data delete(a[0:n][0:m])
  int total = 0;
  for (int i = 0; i < n * m; i++)
    total += a[i / m][i % m];
  return total;
}
int main(void) {
  static double a[6][8];
  int ***cube = malloc(3 * sizeof *cube);
  struct field f = {malloc(3 * sizeof *f.rows)};
  for (int i = 0; i < 3; i++) {
    cube[i] = malloc(4 * sizeof **cube), f.rows[i] = calloc(6, sizeof **f.rows);
    for (int j = 0; j < 4; j++)
      cube[i][j] = calloc(6, sizeof ***cube);
  }
#pragma acc enter data copyin(f, f.rows[0:3][0:6])
#pragma acc parallel loop collapse(2) present(f) copyout(cube[1:2][0:4][2:3])
  for (int i = 1; i < 3; i++)
    for (int k = 2; k < 5; k++) {
      f.rows[i][k] = i;
      for (int j = 0; j < 4; j++)
        cube[i][j][k] = k;
    }
#pragma acc update self(f.rows[2:1][0:3])
  if (f.rows[2][2] != 2 || f.rows[2][3] != 0)
    return 1;
#pragma acc exit data copyout(f.rows[0:3][0:6]) delete(f)
  float **rows = f.rows;
#pragma omp target teams distribute parallel for map(tofrom: rows[0:3][0:6])
  for (int i = 0; i < 3; i++)
    rows[i][4] += 10;
  return box(6, 8, a) != 12 || cube[2][3][4] != 4 || cube[2][3][5] != 0 || rows[1][4] != 11;
}
