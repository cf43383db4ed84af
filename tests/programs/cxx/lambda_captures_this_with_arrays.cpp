// A lambda's `this` is one object, whatever the region indexes inside it.
// flags: -acc -O2
#include <array>
#include <vector>

template <class Body> void for_each_index(int count, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++)
    body(i);
}

struct Fields {
  std::array<std::vector<double>, 2> parts;
  void fill() {
    for_each_index(5, [this](int i) { parts[1][i] = i; });
  }
};

int main() {
  Fields fields;
  fields.parts[1].resize(5);
  fields.fill();
  return fields.parts[1][4] != 4;
}
