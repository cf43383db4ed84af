// A cache directive may name a whole array of known size.
// flags: -acc -O2
int main(void) {
  int w[3] = {1, 2, 3}, r[8];
#pragma acc parallel loop copyin(w) copyout(r)
  for (int i = 0; i < 8; i++) {
#pragma acc cache(w)
    r[i] = w[i % 3];
  }
  return r[5] != 3;
}
