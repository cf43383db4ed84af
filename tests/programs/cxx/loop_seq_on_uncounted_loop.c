// NVIDIA's compilers take loop seq before a for loop that has no counter; it runs in order.
// flags: -acc -O2
int main(void) {
  int r[8];
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 8; i++) {
    int left = i + 1, steps = 0;
#pragma acc loop seq
    for (; left > 0;) {
      left /= 2;
      steps++;
    }
    r[i] = steps;
  }
  return r[7] != 4;
}
