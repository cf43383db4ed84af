// An index past a thread's own array is reported.
// flags: -acc -O2
// reports: `work[^`]*` is out of bounds.*:9\b.*bytes 16 to 19 of a variable that has 16
int main(int count, char **words) {
  int b[64];
#pragma acc parallel loop gang vector copyout(b)
  for (int i = 0; i < 64; i++) {
    int work[4] = {0};
    work[i % 4 + count] = i;
    b[i] = work[1];
  }
  return b[0];
}
