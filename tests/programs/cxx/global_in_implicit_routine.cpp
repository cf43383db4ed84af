// A function that is only implicitly a routine may read a global that enter data made present.
// flags: -acc -O2
static int bias;
__attribute__((noinline)) static int &bias_ref() {
  return bias;
}
int main() {
  int r[4];
  bias = 5;
#pragma acc enter data copyin(bias)
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = i + bias_ref();
  return r[3] != 8;
}
