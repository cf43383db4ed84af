// Pointers with no clause may be the same array, or interleave in one.
// flags: -acc -O2
static void add(int n, double *y, const double *x) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    y[i] += x[i];
}
static void rotate(int n, double *re, double *im) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    double t = re[2 * i];
    re[2 * i] = im[2 * i];
    im[2 * i] = -t;
  }
}
int main(void) {
  static double z[200000];
  for (int i = 0; i < 200000; i++)
    z[i] = i;
  add(200000, z, z);
  rotate(100000, z, z + 1);
  for (int i = 0; i < 200000; i += 2)
    if (z[i] != 2 * (i + 1) || z[i + 1] != -2 * i)
      return 1;
  return 0;
}
