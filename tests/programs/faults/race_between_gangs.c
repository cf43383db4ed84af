// A barrier in one gang does not order it with another, and both places are named.
// flags: -acc -O2
// reports: two threads race on `a[^`]*`(?=.*:10\b)(?=.*:13\b)
int main(void) {
  int a[4][64] = {{0}}, b[4][64];
#pragma acc parallel loop gang num_gangs(4) vector_length(64) copy(a) copyout(b)
  for (int g = 0; g < 4; g++) {
#pragma acc loop vector
    for (int i = 0; i < 64; i++)
      a[g][i] = i + 1;
#pragma acc loop vector
    for (int i = 0; i < 64; i++)
      b[g][i] = a[(g + 1) % 4][i];
  }
}
