// An object whose class has a static constexpr member may be named in a data clause, or used with none.
// flags: -acc -O2
// needs: GCC 13
struct Stencil {
  static constexpr int width = 3;
  int w[width];
};
int main() {
  Stencil s{{1, 2, 3}};
  int r[4];
#pragma acc parallel loop copyin(s) copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = i * s.w[Stencil::width - 1];
  return r[3] != 9;
}
