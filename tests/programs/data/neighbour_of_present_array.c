// A pointer to absent data is not taken for the end of the present array before it.
// flags: -acc -O2
// refused with: `r` is not present
static double a[2][64];
static int k[64];
int main(void) {
  double *volatile second = a[1], *r = second, *first = a[0];
#pragma acc enter data copyin(first[0:64])
#pragma acc parallel loop copyin(k)
  for (int i = 0; i < 64; i++)
    r[i + k[i]] = 1;
  return a[1][5] != 1 ? 2 : 0;
}
