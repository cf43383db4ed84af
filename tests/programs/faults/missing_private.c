// A work array that all iterations share is a race.
// flags: -acc -O2
// reports: two threads race on `work[^`]*`.*written .*:9\b
int main(void) {
  double work[3], b[500];
#pragma acc parallel loop gang vector create(work) copyout(b)
  for (int i = 0; i < 500; i++) {
    for (int k = 0; k < 3; k++)
      work[k] = i + k;
    b[i] = work[0] + work[2];
  }
}
