// Under -gpu=implicitsections, an item's last subscripts are lengths, unless one of them is a section.
// flags: -acc -O2 -gpu=implicitsections
#include <stdlib.h>
int main(void) {
  int n = 32, *a = calloc(n, sizeof *a), grid[4][3] = {0}, rows[3][2] = {0}, one = 1;
#pragma acc parallel loop copy(a[one ? n : 0], grid[2][3], rows[one][0 : 2])
  for (int i = 0; i < n; i++) {
    a[i] = i;
    if (i < 2)
      grid[i][2] = rows[1][i] = 7;
  }
  int wrong = a[31] != 31 || grid[0][2] != 7 || grid[1][2] != 7 || rows[1][1] != 7;
  free(a);
  return wrong;
}
