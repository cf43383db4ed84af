// An object that a region declares has the device's table of virtual functions.
// flags: -mp=gpu -O2
struct Law {
  virtual double at(double x) const { return x; }
};
struct Linear : Law {
  double slope = 3;
  double at(double x) const override { return slope * x; }
};

int main() {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 4; i++) {
    Law plain;
    Linear linear;
    const Law *chosen = i % 2 ? &plain : &linear;
    sum += chosen->at(i);
  }
  return sum != 0 + 1 + 6 + 3;
}
