// A clause may name a section through a member that refers to a pointer.
// flags: -acc -mp=gpu
#include <openacc.h>

struct Solver {
  double *&cells;
  int n;

  void step() {
#pragma acc parallel loop copy(cells[2:n - 2])
    for (int i = 2; i < n; i++)
      cells[i] += 1;
#pragma omp target teams distribute parallel for map(tofrom : cells[0:n])
    for (int i = 0; i < n; i++)
      cells[i] += 10;
#pragma acc enter data copyin(this[0:1], cells[0:n])
#pragma acc parallel loop default(present)
    for (int i = 0; i < n; i++)
      if (i % 2)
        cells[i] += 100;
#pragma acc update self(cells[1:1])
    n -= cells[1] != 110;
#pragma acc exit data copyout(cells[0:n]) delete(this[0:1])
#pragma omp target enter data map(to : cells[0:n])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      cells[i] += 1000;
#pragma omp target exit data map(from : cells[0:n])
  }
};

int main() {
  double a[8] = {}, *pointer = a;
  Solver solver = {pointer, 8};
  solver.step();
#pragma omp target map(tofrom : solver.cells[7:1])
  solver.cells[7] += 0.5;
  return a[0] != 1010 || a[7] != 1111.5 || pointer != a || acc_is_present(a, 8) || acc_is_present(&pointer, 8);
}
