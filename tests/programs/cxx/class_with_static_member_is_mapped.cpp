// An object whose class has static members may be named in a data clause, or used with none.
// flags: -acc -mp=gpu -O2 -g
struct Stencil {
  static constexpr int width = 3;
  static int made;
  int w[width];
};
int Stencil::made = 1;
struct Wide : Stencil {
  static const int more = width + 1;
  int last() const { return w[width - 1] + more; }
};
template <class T> struct Scale {
  static constexpr T two = 2;
  T k;
};
template <class T> void send(T *p) {
#pragma omp target enter data map(to: p[:1])
}
int main() {
  Stencil s{{1, 2, 3}};
  Wide wide;
  wide.w[2] = 5;
  Scale<int> scale{7};
  int r[4];
  send(&wide);
  wide.w[2] = 0;
#pragma acc parallel loop copyin(s) present(wide) copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = i * s.w[Stencil::width - 1] + wide.last() + scale.k * scale.two;
  return r[3] != 32 || s.made != 1;
}
