// OpenMP loops with large steps, and with 2.5e9 iterations, run each iteration once.
// flags: -mp=gpu -O2
// needs: a GPU
#include <stdio.h>
int main(int argc, char **argv) {
  int n = 49999 + argc;
  unsigned u = 2500000000u * argc;
  long a = 0, b = 0, c = 0;
#pragma omp target teams distribute parallel for reduction(+:a)
  for (int i = 0; i < 1500000000 * argc; i += 1000000)
    a++;
#pragma omp target teams distribute parallel for reduction(+:b)
  for (unsigned i = 0; i < u; i++)
    b++;
#pragma omp target teams distribute parallel for collapse(2) reduction(+:c)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c++;
  printf("%ld %ld %ld\n", a, b, c);
  return a != 1500 || b != u || c != (long)n * n;
}
