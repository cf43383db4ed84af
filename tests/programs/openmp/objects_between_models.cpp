// Objects with virtual functions, and pointers to functions, pass both ways between OpenMP's regions and OpenACC's.
// flags: -acc -mp=gpu -O2
#pragma omp declare target
struct Shape {
  virtual ~Shape() = default;
  virtual int area(int scale) const = 0;
};
struct Square : Shape {
  int side = 3;
  int area(int scale) const override { return scale * side * side; }
};
struct Strip : Shape {
  int area(int scale) const override {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < scale; i++)
      sum += 2;
    return sum;
  }
};
#pragma omp end declare target

#pragma acc routine seq
static int twice(int x) {
  return 2 * x;
}

int main() {
  Shape *by_omp, *by_acc;
  int (*function)(int);
  int in_acc = 0, in_loop = 0, in_team = 0;
#pragma omp target map(from : by_omp)
  by_omp = new Strip;
#pragma acc serial copyout(by_acc, function)
  by_acc = new Square, function = twice;
#pragma acc parallel loop reduction(+ : in_acc) deviceptr(by_omp)
  for (int i = 0; i < 100; i++)
    in_acc += by_omp->area(i);
#pragma omp target teams distribute parallel for reduction(+ : in_loop) is_device_ptr(by_acc) firstprivate(function)
  for (int i = 0; i < 100; i++)
    in_loop += by_acc->area(i) + function(i);
#pragma omp target map(in_team) is_device_ptr(by_omp, by_acc)
  {
    in_team = by_omp->area(50) + by_acc->area(1);
    delete by_omp;
    delete by_acc;
  }
  return (in_acc != 2 * 4950) | (in_loop != 11 * 4950) << 1 | (in_team != 109) << 2;
}
