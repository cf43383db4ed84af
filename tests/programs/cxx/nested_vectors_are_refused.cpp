// A vector of vectors is refused at its region, with the fix.
// flags: -acc -O2
// refused with: keep the numbers in one vector
#include <vector>
int main() {
  std::vector<std::vector<int>> rows(4, std::vector<int>(4));
#pragma acc parallel loop
  for (int i = 0; i < 4; i++)
    rows[i][0] = 1;
}
