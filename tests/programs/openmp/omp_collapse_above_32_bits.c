// A collapsed nest of `int` loops runs all its iterations when they number more than 2^32.
// flags: -mp=gpu -O2
// needs: a GPU
#include <stdio.h>
int main(int argc, char **argv) {
  int n = 65999 + argc;
  long pairs = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+:pairs)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      pairs++;
  printf("%ld, want %ld\n", pairs, (long)n * n);
  return pairs != (long)n * n;
}
