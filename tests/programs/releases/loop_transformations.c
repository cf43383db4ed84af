// Tiled and unrolled loops run each iteration once, and a metadirective chooses its variant.
// flags: -mp=gpu -O2 -Werror
// needs: GCC 15
#pragma omp declare target
static int weight(int i, int j) {
  return 100 * i + j;
}
#pragma omp end declare target

int main(void) {
  int a[13][7] = {0};
#pragma omp target map(a)
#pragma omp tile sizes(4, 2)
  for (int i = 0; i < 13; i++)
    for (int j = 0; j < 7; j++)
      a[i][j] += weight(i, j);
#pragma omp target teams loop map(a)
  for (int i = 0; i < 13; i++) {
#pragma omp unroll partial(3)
    for (int j = 0; j < 7; j++)
      a[i][j] += weight(i, j);
  }
#pragma omp target teams distribute parallel for map(a)
  for (int i = 0; i < 13; i++)
    for (int j = 0; j < 7; j++)
      a[i][j] += weight(i, j);
#pragma omp metadirective when(user = {condition(1)} : target teams distribute parallel for map(a)) otherwise(nothing)
  for (int i = 0; i < 13; i++)
    for (int j = 0; j < 7; j++)
      a[i][j] += weight(i, j);
  for (int i = 0; i < 13; i++)
    for (int j = 0; j < 7; j++)
      if (a[i][j] != 4 * weight(i, j))
        return 1;
  return 0;
}
