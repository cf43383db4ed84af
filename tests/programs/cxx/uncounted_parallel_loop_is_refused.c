// A parallel loop whose iterations cannot be counted is refused, with the fix.
// flags: -acc -O2
// refused with: cannot be counted before it starts\n.*add `seq`
int main(void) {
  int a[64];
#pragma acc parallel loop
  for (int i = 1; i < 64; i *= 2)
    a[i] = i;
  return a[1];
}
