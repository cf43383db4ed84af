// Lanes that update one element of their gang's array race in shared memory.
// flags: -acc -O2
// reports: two threads race on `bins[^`]*`.*:11\b.*of shared memory
int main(void) {
  int b[4];
#pragma acc parallel loop gang copyout(b)
  for (int g = 0; g < 4; g++) {
    int bins[8] = {0};
#pragma acc loop vector
    for (int i = 0; i < 64; i++)
      bins[i % 8]++;
    b[g] = bins[g];
  }
}
