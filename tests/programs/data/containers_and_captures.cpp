// Vectors and what a lambda captured reach the device with no clause.
// flags: -acc -mp=gpu -O2
#include <vector>
struct Grid {
  std::vector<double> u = std::vector<double>(100, 1);
  void scale(const std::vector<int> &by) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++)
      u[i] *= by[i % by.size()];
  }
};
template <class Body> static void each(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i);
}
int main() {
  Grid grid;
  grid.scale({2, 3});
  std::vector<double> row(100, 5), rows(300, 5);
  const std::vector<double> &u = grid.u;
  double shift = 7, *p = row.data();
#pragma acc data copy(p[0:100])
  each(100, [=, &shift, &u](int i) { p[i] += u[i] + shift; });
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++)
    for (int k = 0; k < 3; k++)
      rows[100 * k + i] += k;
  return grid.u[99] != 3 || row[99] != 15 || rows[200] != 7;
}
