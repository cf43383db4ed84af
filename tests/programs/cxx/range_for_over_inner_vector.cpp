// A vector inside another's elements is followed when only its iterators are used, beside a team's reduction too.
// flags: -acc -mp=gpu -O2
#include <algorithm>
#include <vector>

struct Cell {
  std::vector<double> masses;
  double total;
};

int main() {
  std::vector<Cell> cells(5);
  for (int i = 0; i < 5; i++)
    cells[i].masses.assign(7 * i, 1);
#pragma acc parallel loop gang
  for (int i = 0; i < 5; i++) {
#pragma acc loop vector
    for (double &mass : cells[i].masses)
      mass += i;
  }
#pragma omp target teams distribute
  for (int i = 0; i < 5; i++) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (double &mass : cells[i].masses)
      total += mass;
    cells[i].total = total;
  }
#pragma acc parallel loop
  for (int i = 1; i < 5; i++)
    cells[i].masses.back() = -1;
  long place = 0;
#pragma acc serial copy(place)
  place = std::lower_bound(cells[2].masses.begin(), cells[2].masses.end() - 1, 4.0) - cells[2].masses.begin();
  return place != 13 || cells[0].total != 0 || cells[4].total != 28 * 5 || cells[4].masses[27] != -1;
}
