// A clause may name a member's member with no `this`, however the base class is spelled.
// flags: -acc -mp=gpu
#include <type_traits>

struct Grid {
  double *u;
};
struct Base {
  Grid *coarse;
};
Base make();
template <class Parent> struct Layer : Parent {};
using Computed = decltype(make());

static double outside[4];
static Grid global = {outside};

#define FILL(value)                                                                                                    \
  void fill() {                                                                                                        \
    _Pragma("acc parallel loop copy(coarse->u[0:4], global.u[0:4])") for (int i = 0; i < 4; i++) {                     \
      coarse->u[i] += value;                                                                                           \
      global.u[i] += 1;                                                                                                \
    }                                                                                                                  \
  }

struct Direct : decltype(make()) {
  FILL(1)
};
struct Aliased : Computed {
  FILL(10)
};
struct Chosen : std::conditional_t<true, Base, Grid> {
  FILL(100)
};
struct Layered : Layer<Base> {
  FILL(1000)
};
struct Anonymous {
  struct {
    Grid *coarse;
    long spare;
  };
  FILL(10000)
};

template <class Solver> void run(Grid *grid) {
  Solver solver;
  solver.coarse = grid;
  solver.fill();
}

int main() {
  double a[4] = {};
  Grid grid = {a};
  run<Direct>(&grid), run<Aliased>(&grid), run<Chosen>(&grid), run<Layered>(&grid), run<Anonymous>(&grid);
  return a[3] != 11111 || outside[3] != 5;
}
