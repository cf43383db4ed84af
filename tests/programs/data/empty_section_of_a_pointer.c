// A pointer whose section turns out to be empty is present until it is unmapped.
// flags: -acc
#include <stdlib.h>
int main(int count, char **arguments) {
  (void)arguments;
  int none = count - 1;
  double *halo = malloc(8), *seen = NULL;
#pragma acc enter data copyin(halo[0:none])
#pragma acc host_data use_device(halo)
  seen = halo;
#pragma acc parallel loop present(halo)
  for (int i = 0; i < none; i++)
    halo[i] = 0;
#pragma acc exit data delete(halo[0:none])
  return !seen;
}
