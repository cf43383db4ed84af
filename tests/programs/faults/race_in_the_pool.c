// A gang's array that is too large for shared memory is checked too.
// flags: -acc -O2
// reports: two threads race on `bins[^`]*`.*:11\b
int main(int count, char **words) {
  int b[4];
#pragma acc parallel loop gang copyout(b)
  for (int g = 0; g < 4; g++) {
    int bins[40000];
#pragma acc loop vector
    for (int i = 0; i < 40000; i++)
      bins[i / (1 + count)] = i;
    b[g] = bins[g];
  }
}
