// Teams run all the iterations of a collapsed nest of `int` loops when they number more than 2^32.
// flags: -mp=gpu -O2
// needs: a GPU
#include <omp.h>
int main(int argc, char **argv) {
  int n = 65999 + argc;
  long pairs = 0, triangle = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : pairs)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      pairs += j || omp_get_num_teams() > 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : triangle)
  for (int i = 0; i < 2 * n; i++)
    for (int j = 0; j < i; j++)
      triangle++;
  return (pairs != (long)n * n) + 2 * (triangle != n * (2L * n - 1));
}
