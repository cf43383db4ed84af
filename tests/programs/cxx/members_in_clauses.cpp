// A member may stand in reduction, private, firstprivate and use_device, with or without `this`, and so may a base's.
// flags: -acc -O2 -Wall -Werror
#include <openacc.h>
struct Base {
  int *cells;
  int most = 0;
};
struct Sums {
  double plain;
  int bins[3];
};
template <class T> struct Grid : Base {
  T total = 1, scratch = -1, factor = 2;
  Sums sums = {};
  void sum();
  void add(T total) {
#pragma acc parallel loop reduction(+:this->total)
    for (int i = 0; i < 10; i++)
      this->total += total;
  }
};
template <class T> void Grid<T>::sum() {
#pragma acc data copyin(cells[0:64])
  {
#pragma acc parallel loop reduction(+:total) reduction(max:this->most) private(scratch) firstprivate(factor)
    for (int i = 0; i < 64; i++) {
      scratch = factor * cells[i];
      this->total += scratch;
      most = cells[i] > most ? cells[i] : most;
    }
#pragma acc parallel
    {
#pragma acc loop reduction(+:sums.plain, sums.bins[0:3])
      for (int i = 0; i < 64; i++) {
        sums.plain += 1;
        sums.bins[i % 3]++;
      }
    }
    void *present = acc_deviceptr(cells);
#pragma acc host_data use_device(cells)
    most += present != cells;
  }
}
int main() {
  int cells[64];
  for (int i = 0; i < 64; i++)
    cells[i] = i;
  Grid<long> grid;
  grid.cells = cells;
  grid.sum();
  grid.add(5);
  return grid.total != 51 + 63 * 64 || grid.most != 63 || grid.scratch != -1 || grid.sums.plain != 64 ||
         grid.sums.bins[0] != 22;
}
