// A two-dimensional section of a pointer to pointers maps the pointers and every row.
// flags: -acc -O2
#include <stdlib.h>
int main(void) {
  int n = 5, m = 7;
  double **g = malloc(n * sizeof *g);
  for (int i = 0; i < n; i++)
    g[i] = calloc(m, sizeof **g);
#pragma acc parallel loop collapse(2) copy(g[0:n][0:m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      g[i][j] += i * m + j;
  return g[4][6] != 34;
}
