// A collapsed nest inside a sequential loop runs all its iterations when they number more than 2^32.
// flags: -acc -O2
// needs: a GPU
#include <stdio.h>
int main(int argc, char **argv) {
  int n = 65999 + argc;
  long pairs = 0;
#pragma acc parallel reduction(+:pairs)
#pragma acc loop seq
  for (int pass = 0; pass < argc; pass++) {
#pragma acc loop gang vector collapse(2) reduction(+:pairs)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        pairs++;
  }
  printf("%ld, want %ld\n", pairs, (long)n * n);
  return pairs != (long)n * n;
}
