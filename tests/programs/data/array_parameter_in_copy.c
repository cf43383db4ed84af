// `copy(a)` for a parameter declared `double a[1000]` copies the array, or is refused.
// flags: -acc -O2
// or refused with: not present|section
static void twice(double a[1000]) {
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 1000; i++)
    a[i] *= 2;
}
int main(void) {
  static double a[1000];
  a[5] = 1;
  twice(a);
  return a[5] != 2;
}
