/* One Jacobi step on a strip of a grid, whose first and last rows are halos; see halo.py. */
void relax(const double *grid, double *next, int height, int width) {
#pragma acc parallel loop collapse(2) present(grid[:height * width], next[:height * width])
  for (int row = 1; row < height - 1; row++) {
    for (int column = 1; column < width - 1; column++) {
      int at = row * width + column;
      next[at] = (grid[at - width] + grid[at + width] + grid[at - 1] + grid[at + 1]) / 4;
    }
  }
}
