// An object built inside a region has its virtual table on the device.
// flags: -acc -O1
struct Shape {
  virtual double area() const { return 1; }
};
struct Square : Shape {
  double area() const override { return 9; }
};
#pragma acc routine seq
__attribute__((noinline)) double measure(const Shape &s) {
  return s.area();
}
int main() {
  double total = 0;
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < 10; i++) {
    Square a;
    total += measure(a);
  }
  return total != 90;
}
