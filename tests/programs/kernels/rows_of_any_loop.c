// Short rows share a launch when only the device knows their length, and in a loop with an offset or a `break`.
// flags: -acc -O2
// most launches: 4
struct grid {
  int width, cells[100][40];
};

int main(void) {
  static struct grid grid = {40};
  int flat[4000] = {0}, start = 40, stop = 0;
#pragma acc kernels
  for (int i = 1; i < 100; i++)
    for (int j = 0; j < grid.width; j++)
      grid.cells[i][j] = grid.cells[i - 1][j] + 1;
#pragma acc kernels
  for (int i = 1; i < 100; i++) {
#pragma acc loop independent
    for (int j = 0; j < 40; j++)
      flat[start + j] = flat[start - 1 - j] + 1;
    start += 40;
  }
#pragma acc kernels
  while (++stop < 100) {
    if (grid.cells[stop][0] > 70)
      break;
    for (int j = 0; j < 40; j++)
      grid.cells[stop][j] = -grid.cells[stop][j];
  }
  return flat[3999] != 99 || stop != 71 || grid.cells[70][39] != -70 || grid.cells[99][39] != 99;
}
