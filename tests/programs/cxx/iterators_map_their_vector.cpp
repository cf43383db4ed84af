// A vector that a region reaches only by its iterators is copied with no clause, as a member too.
// flags: -acc -mp=gpu -O2
#include <vector>
struct Model {
  std::vector<int> cells = std::vector<int>(40, 1);
  void step() {
#pragma acc parallel loop
    for (int &cell : cells)
      cell += 2;
#pragma omp target teams distribute parallel for
    for (int &cell : cells)
      cell *= 2;
  }
};
int main() {
  Model model;
  model.step();
  std::vector<int> v(9, 1), &same = v;
#pragma omp target teams distribute parallel for
  for (int &x : same)
    x *= 2;
#pragma omp target teams distribute parallel for
  for (auto at = v.begin(); at != v.end(); ++at)
    *at += model.cells.back();
#pragma omp target teams distribute parallel for
  for (auto at = v.rbegin(); at != v.rend() - 1; ++at)
    *at += 10;
#pragma omp target teams loop
  for (auto at = v.begin(); at < v.end(); ++at)
    *at += 100;
#pragma acc parallel loop
  for (auto at = v.rbegin(); at != v.rend(); ++at)
    *at += 1000 * (at - v.rbegin());
  return v[8] != 118 || v[0] != 8108;
}
