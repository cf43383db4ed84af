// A 128-bit value of the gang may be used in a worker loop at -O0.
// flags: -acc -O0
int main(void) {
  static long r[100][100];
#pragma acc parallel loop gang copyout(r)
  for (int i = 0; i < 100; i++) {
    __int128 w = (__int128)i << 70;
#pragma acc loop worker
    for (int j = 0; j < 100; j++)
      r[i][j] = w >> (60 + j % 9);
  }
  return r[3][0] != 3 << 10;
}
