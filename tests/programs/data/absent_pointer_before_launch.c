// A pointer whose data is absent and whose extent cannot be inferred is refused before the launch.
// flags: -acc -O2
// refused with: `r` is not present
int main(void) {
  static int k[100];
  static double store[100];
  double *r = store;
#pragma acc parallel loop copyin(k)
  for (int i = 0; i < 100; i++)
    r[k[i] + i] = 1;
  return 2;
}
