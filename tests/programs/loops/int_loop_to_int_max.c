// A parallel loop over `int` up to INT_MAX - 1 runs each iteration once.
// flags: -acc -O2
// needs: a GPU
#include <limits.h>
#include <stdio.h>
int main(int argc, char **argv) {
  int n = INT_MAX - argc;
  long count = 0;
#pragma acc parallel loop reduction(+:count)
  for (int i = 0; i < n; i++)
    count++;
  printf("%ld, want %d\n", count, n);
  return count != n;
}
