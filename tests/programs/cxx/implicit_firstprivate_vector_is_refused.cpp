// A region that would write the elements of a vector that only `defaultmap` makes firstprivate is refused.
// flags: -mp=gpu
// refused with: name it in a `firstprivate` clause
#include <vector>

int main() {
  std::vector<int> values{5, 7};
#pragma omp target defaultmap(firstprivate)
  values[0] = 1;
  return values[0] != 5;
}
