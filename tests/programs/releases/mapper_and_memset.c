// A declared mapper maps what a structure points to, and omp_target_memset sets just the bytes that it is given.
// flags: -mp=gpu -O2
// needs: GCC 16
#include <omp.h>

enum { COUNT = 20000 };
struct span {
  int count;
  char *bytes;
};
#pragma omp declare mapper(struct span s) map(s, s.bytes[0 : s.count])

int main(void) {
  static char bytes[COUNT];
  struct span span = {COUNT, bytes};
  int device = omp_get_default_device();
#pragma omp target data map(bytes)
  {
    omp_target_memset((char *)omp_get_mapped_ptr(bytes, device) + 1, 7, COUNT - 2, device);
#pragma omp target teams distribute parallel for map(span)
    for (int i = 0; i < COUNT; i++)
      span.bytes[i]++;
  }
  for (int i = 0; i < COUNT; i++)
    if (bytes[i] != (i == 0 || i == COUNT - 1 ? 1 : 8))
      return 1;
  return 0;
}
