// An address that the kernel works out from a copied structure is still the host's.
// flags: -acc -O2
// reports: uses a host address.*written .*:13\b
struct field {
  long hidden;
};
int main(void) {
  double values[100];
  struct field f = {~(long)values};
#pragma acc data copyin(f)
#pragma acc parallel loop present(f)
  for (int i = 0; i < 100; i++)
    ((double *)~f.hidden)[i] = i;
}
