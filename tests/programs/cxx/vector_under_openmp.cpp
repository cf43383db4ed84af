// OpenMP's regions index vectors too, in loops and elsewhere.
// flags: -mp=gpu -O2
#include <vector>
struct Model {
  std::vector<int> v = std::vector<int>(100, 1);
  long total = 0;
  void sum() {
#pragma omp target teams distribute parallel for reduction(+:total)
    for (std::size_t i = 0; i < v.size(); i++)
      total += v[i];
  }
};
int main() {
  Model model;
  std::vector<int> &v = model.v;
#pragma omp target data map(tofrom: v)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 100; i++)
      v[i] += i;
#pragma omp target teams distribute parallel for
    for (int &x : v)
      x *= 2;
  }
  model.sum();
  return v[99] != 200 || model.total != 10100;
}
