// One update directive may name two sections of the same array, such as both halo rows.
// flags: -acc -O2
static int g[6][8];
int main(void) {
#pragma acc data copyin(g)
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < 6; i++)
      for (int j = 0; j < 8; j++)
        g[i][j] = i + 1;
#pragma acc update self(g[1:1][0:8], g[4:1][0:8])
  }
  return g[1][7] != 2 || g[4][0] != 5;
}
