// A nest runs whole when one grid cannot cover it: the third axis has at most 65,535 blocks.
// flags: -acc -O2
// needs: a GPU
#include <stdlib.h>

int main(int argc, char **argv) {
  int slices = 70000 * argc, rows = 8 * argc, columns = 32 * argc;
  long count = (long)slices * rows * columns;
  char *visits = calloc(count, 1);
#pragma acc parallel loop collapse(3) copy(visits [0:count])
  for (int k = 0; k < slices; k++)
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < columns; i++)
        visits[((long)k * rows + j) * columns + i] += 1 + k % 3;
  long wrong = 0;
  for (long at = 0; at < count; at++)
    wrong += visits[at] != 1 + at / columns / rows % 3;
  free(visits);
  return wrong != 0;
}
