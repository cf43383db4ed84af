// NVIDIA's compilers take an atomic construct inside a loop construct.
// flags: -mp=gpu -O2
int main(void) {
  int bins[2] = {0, 0};
#pragma omp target teams loop map(tofrom: bins)
  for (int i = 0; i < 64; i++) {
#pragma omp atomic update
    bins[i % 2] += 1;
  }
  return bins[0] != 32 || bins[1] != 32;
}
