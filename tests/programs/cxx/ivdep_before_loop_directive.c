// A host compiler's loop hint may stand before or after an OpenACC loop directive.
// flags: -acc -O2
int main(void) {
  int a[8], b[8];
#pragma GCC ivdep
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 8; i++)
    a[i] = i;
#pragma acc parallel loop copyout(b)
#pragma GCC unroll 2
  for (int i = 0; i < 8; i++)
    b[i] = 2 * i;
  return a[7] != 7 || b[7] != 14;
}
