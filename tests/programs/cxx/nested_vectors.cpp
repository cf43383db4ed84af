// A region may index a vector of vectors.
// flags: -acc -O2
#include <vector>
int main() {
  std::vector<std::vector<int>> rows(4, std::vector<int>(5));
#pragma acc parallel loop
  for (int i = 0; i < 4; i++)
    for (std::size_t j = 0; j < rows[i].size(); j++)
      rows[i][j] = i + j;
  return rows[3][4] != 7;
}
