// Teams run every iteration of a collapsed nest, though the indices' type cannot hold their number.
// flags: -mp=gpu -O2
#include <omp.h>
enum { N = 260 };
int main(int argc, char **argv) {
  short n = (short)(N - 1 + argc), i, j, last = 0;
  long combined = 0, lanes = 0, dynamic = 0, triangle = 0, apart = 0, alone = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) reduction(+ : combined)                      \
                                                                                        lastprivate(i, j, last)
  for (i = 0; i < n; i++)
    for (j = n; j > 0; j--)
      combined += last = j;
  if (combined != (long)N * N * (N + 1) / 2 || i != N || j != 0 || last != 1)
    return 1;
#pragma omp target teams distribute parallel for simd collapse(2) num_teams(2) reduction(+ : lanes)
  for (short row = 0; row < n; row++)
    for (short column = 0; column < n; column++)
      lanes += omp_get_num_teams() > 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) schedule(dynamic, 64) reduction(+ : dynamic)
  for (short row = 0; row < n; row++)
    for (short column = 0; column < n; column++)
      dynamic += omp_get_num_teams() > 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) reduction(+ : triangle)
  for (short row = 0; row < 2 * n; row++)
    for (short column = 0; column < row; column++)
      triangle++;
#pragma omp target parallel reduction(+ : apart, alone) num_threads(2)
  {
#pragma omp for collapse(3)
    for (signed char x = 0; x < 9; x++)
      for (signed char y = 0; y < 9; y++)
        for (signed char z = 0; z < 9; z++)
          apart++;
#pragma omp master
#pragma omp simd collapse(2) reduction(+ : alone)
    for (short row = 0; row < n; row++)
      for (short column = 0; column < n; column++)
        alone++;
  }
  return (lanes != (long)N * N) * 2 + (dynamic != (long)N * N) * 4 + (triangle != N * (2L * N - 1)) * 8 +
         (apart != 729) * 16 + (alone != (long)N * N) * 32;
}
