// A region that writes a firstprivate vector, or one in a firstprivate object, writes a copy.
// flags: -acc -mp=gpu
#include <vector>

struct Space {
  std::vector<int> values{5, 7};
  void put(int value) { values.front() = value; }
};

static int last_of(const std::vector<int> &values) {
  int last = 0;
#pragma acc serial firstprivate(values) copyout(last)
  last = values.back();
  return last;
}

int main() {
  std::vector<int> values{5, 7};
  Space space;
  int sums[64];
#pragma acc parallel loop gang firstprivate(values, space)
  for (int i = 0; i < 64; i++) {
    int &first = values[0];
    first = i;
    space.put(i);
    sums[i] = values[0] + values[1] + space.values[0];
  }
  for (int i = 0; i < 64; i++)
    if (sums[i] != 2 * i + 7)
      return 1;
#pragma omp target firstprivate(values)
  {
    for (int &value : values)
      value++;
    sums[0] = values[1];
  }
  return last_of(values) != 7 || sums[0] != 8 || values[0] != 5 || space.values[0] != 5;
}
