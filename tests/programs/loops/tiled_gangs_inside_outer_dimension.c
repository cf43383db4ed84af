// A tiled `gang` loop inside `gang(dim:2)` is shared by the gangs of the first dimension.
// flags: -acc -O2
enum { PLANES = 3, SIDE = 20 };

int main(void) {
  static int cells[PLANES][SIDE][SIDE];
#pragma acc parallel loop gang(dim : 2) num_gangs(2, 2) copy(cells)
  for (int k = 0; k < PLANES; k++) {
#pragma acc loop gang(dim : 1) tile(4, 4)
    for (int j = 0; j < SIDE; j++)
      for (int i = 0; i < SIDE; i++) {
#pragma acc atomic
        cells[k][j][i]++;
      }
  }
  for (int at = 0; at < PLANES * SIDE * SIDE; at++)
    if (cells[at / SIDE / SIDE][at / SIDE % SIDE][at % SIDE] != 1)
      return 1;
  return 0;
}
