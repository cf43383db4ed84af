// `declare variant` chooses by the device that makes the call, in a region and in the functions that it calls.
// flags: -mp=gpu -O2
static int ten(int x) {
  return 10 * x;
}

#pragma omp declare variant(ten) match(device = {arch(nvptx)})
static int by_architecture(int x) {
  return x;
}

#pragma omp declare variant(ten) match(device = {kind(nohost)})
static int away(int x) {
  return x;
}

#pragma omp declare variant(ten) match(device = {kind("host")})
static int at_home(int x) {
  return x;
}

static int all(void) {
  int next = 1, sum = by_architecture(next++);
  return sum + away(at_home(next) + 1);
}

int main(void) {
  int direct = 0, called = 0, fallen_back = 0;
#pragma omp target map(direct, called)
  direct = by_architecture(1) + away(2) + at_home(4), called = all();
#pragma omp target map(fallen_back) if (0)
  fallen_back = all();
  return direct != 34 || called != 40 || all() != 22 || fallen_back != 22 || away(1) != 1;
}
