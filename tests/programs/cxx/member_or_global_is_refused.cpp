// A name in a clause that may be a global's, or a member's of a base that only the compiler knows, must be qualified.
// flags: -acc
// refused with: cannot tell whether `grid`.*\n.*this->grid->u
struct Grid {
  double *u;
} * grid;
struct Base {
  Grid *grid;
} base;
struct Solver : decltype(base) {
  void enter() {
#pragma acc enter data copyin(grid->u[0:4])
  }
};
int main() {}
