// NVIDIA's compilers take a tile size that is a variable.
// flags: -acc -O2
int main(int argc, char **argv) {
  static int g[8][8];
  int t = 3 + argc;
#pragma acc parallel loop tile(t, t) copyout(g)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      g[i][j] = i * j;
  return g[7][7] != 49;
}
