// A loop that indexes a std::vector with no clause gives the right result.
// flags: -acc -O2
#include <vector>
int main() {
  std::vector<double> v(1000, 1);
#pragma acc parallel loop
  for (int i = 0; i < 1000; i++)
    v[i] += i;
  return v[999] != 1000;
}
