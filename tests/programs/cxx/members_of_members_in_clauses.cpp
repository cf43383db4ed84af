// A method's clause may name a member's member with no `this`, and a member that is a reference.
// flags: -acc -mp=gpu
#include <openacc.h>

struct Grid {
  double *u;
  int n;
};

static double outside[4];
static Grid global = {outside, 4};

struct Base {
  Grid *coarse;
};

using Parent = Base;

struct Solver : Parent {
  Grid fine, &shared;

  Solver(Grid *first, Grid second, Grid &third) : Base{first}, fine(second), shared(third) {
#pragma acc enter data copyin(shared.u[0:4])
  }

  void fill() {
#pragma acc parallel loop copyout(coarse->u[0:4], fine.u[0:4])
    for (int i = 0; i < 4; i++)
      coarse->u[i] = fine.u[i] = 1;
  }

  void add();
};

void Solver::add() {
#pragma acc enter data copyin(global.u[0:4])
#pragma acc parallel loop copyin(shared)
  for (int i = 0; i < shared.n; i++)
    shared.u[i] = 5;
#pragma acc exit data copyout(global.u[0:4], shared.u[0:4])
#pragma omp target teams distribute parallel for map(tofrom : coarse->u[0:4]) map(to : shared)
  for (int i = 0; i < 4; i++)
    coarse->u[i] += shared.n - 3;
#pragma omp target teams distribute parallel for map(tofrom : shared.u[0:4]) map(to : shared)
  for (int i = 0; i < 4; i++)
    shared.u[i] += 1;
}

int main() {
  double a[4] = {}, b[4] = {}, c[4] = {};
  Grid coarse = {a, 4}, shared = {c, 4};
  Solver solver(&coarse, {b, 4}, shared);
  solver.fill();
  solver.add();
  return a[3] != 2 || b[3] != 1 || c[3] != 6 || coarse.u != a || acc_is_present(c, sizeof c);
}
