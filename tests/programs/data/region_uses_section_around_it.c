// With no clause of its own, a region uses the section of the data construct around it, though another is present too.
// flags: -acc -O2 -Wall -Werror
#include <stdlib.h>
int main(int count, char **words) {
  (void)words;
  int *a = calloc(200, sizeof *a), *b = calloc(50, sizeof *b), *first = a, low = 100 * count;
#pragma acc enter data copyin(a[0:100])
#pragma acc data copyout(a[low:100]) copy(b[0:50]) if (count)
  {
#pragma acc parallel loop
    for (int i = low; i < low + 100; i++)
      a[i] = i;
#pragma acc kernels
    for (int i = low; i < low + 100; i++)
      a[i] += 1;
    a = b;
#pragma acc parallel loop
    for (int i = 0; i < 50; i++)
      a[i] = -i;
  }
  return first[150] != 151 || b[49] != -49;
}
