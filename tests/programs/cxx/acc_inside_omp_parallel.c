// Each thread of a host OpenMP team may run OpenACC constructs written in the team's own block.
// flags: -acc -mp -O2
int main(void) {
  static int t[2][32];
#pragma omp parallel for num_threads(2)
  for (int k = 0; k < 2; k++) {
    int *row = t[k];
#pragma acc parallel loop copyout(row[0:32])
    for (int i = 0; i < 32; i++)
      row[i] = k + i;
  }
  return t[1][31] != 32;
}
