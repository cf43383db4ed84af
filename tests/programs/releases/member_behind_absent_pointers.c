// A clause for `all[1]->v` does not map `all`, so a region that goes through that is refused before it runs.
// flags: -mp=gpu
// needs: GCC 14
// refused with: `all` is not present on the device
struct vector {
  double *v;
};

int main(void) {
  double data[8];
  struct vector vector = {data}, *pointers[2] = {&vector, &vector}, **all = pointers;
#pragma omp target teams distribute parallel for map(all[1]->v[0 : 8])
  for (int i = 0; i < 8; i++)
    all[1]->v[i] = 2;
  return data[7] != 2;
}
