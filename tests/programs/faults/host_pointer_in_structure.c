// A pointer that was copied inside a structure still holds a host address.
// flags: -acc -O2
// reports: `[^`]*v[^`]*` uses a host address.*written .*:13\b
struct field {
  double *v;
};
int main(void) {
  double values[100];
  struct field f = {values};
#pragma acc data copyin(f)
#pragma acc parallel loop present(f)
  for (int i = 0; i < 100; i++)
    f.v[i] = i;
}
