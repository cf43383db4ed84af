// `routine` may have `bind`, name a set of overloads or a member, stand in a function, and make a member a vector routine.
// flags: -acc -O2
#pragma acc routine seq bind(on_device)
int where(int x) {
  return x;
}
static int on_device(int x) {
  return -x;
}
int by_string(int) {
  return 0;
}
extern "C" int symbol(int x) {
  return 7 * x;
}
#pragma acc routine(by_string) seq bind("symbol")
int twice(int x) {
  return 2 * x;
}
double twice(double x) {
  return 2 * x;
}
#pragma acc routine(twice) seq
struct Rows {
#pragma acc routine vector
  template <class T> [[gnu::noinline]] static void fill(T *row, int value) {
#pragma acc loop vector
    for (int j = 0; j < 40; j++)
      row[j] = value;
  }
  static void add(int *row) {
#pragma acc loop vector
    for (int j = 0; j < 40; j++)
      row[j] += j;
  }
#pragma acc routine(add) vector
};
int main() {
#pragma acc routine(twice) seq
  int r[4][40];
#pragma acc parallel loop gang copyout(r)
  for (int i = 0; i < 4; i++) {
    Rows::fill(r[i], where(i) + by_string(i) + twice(100));
    Rows::add(r[i]);
  }
  return r[3][39] != 257 || where(3) != 3;
}
