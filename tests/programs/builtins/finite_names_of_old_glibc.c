// Math functions keep their device code under the names that -ffast-math gives them before glibc 2.31.
// flags: -acc -O2 -ffast-math
double exp(double) __asm__("__exp_finite");
// The host's copy of the loop needs the symbol, which newer C libraries hide.
__asm__(".weak __exp_finite");
int main(int count, char **arguments) {
  double a[4];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 4; i++)
    a[i] = exp(i * count);
  return a[1] < 2.71 || a[1] > 2.72;
}
