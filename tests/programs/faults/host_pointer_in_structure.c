// A pointer that the kernel chooses from a copied structure still holds a host address.
// flags: -acc -O2
// reports: uses a host address.*written .*:13\b
struct field {
  double *v, *w;
};
int main(void) {
  double values[100];
  struct field f = {values, values};
#pragma acc data copyin(f)
#pragma acc parallel loop present(f)
  for (int i = 0; i < 100; i++)
    (i % 3 ? f.v : f.w)[i] = i;
}
