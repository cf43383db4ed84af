// Rows that no clause names are named in the error.
// flags: -acc -O2
// refused with: `g.*` is not present
#include <stdlib.h>
int main(void) {
  double **g = malloc(4 * sizeof *g);
  for (int i = 0; i < 4; i++)
    g[i] = calloc(8, 8);
#pragma acc parallel loop copy(g[0:4])
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 8; j++)
      g[i][j] = 1;
  return g[3][7] != 1 ? 2 : 0;
}
