// A portability layer hands its loops lambdas, which may be firstprivate and may start a team's threads.
// flags: -mp=gpu -O2
#include <omp.h>

template <class Body> static void for_all(int n, Body body) {
#pragma omp target teams distribute parallel for firstprivate(body)
  for (int i = 0; i < n; i++)
    body(i);
}

template <class Body> static void for_teams(int n, Body body) {
#pragma omp target teams distribute firstprivate(body)
  for (int i = 0; i < n; i++)
    body(i);
}

template <class Body> static void for_threads(int n, Body body) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

int main() {
  int device = omp_get_default_device(), first = 0;
  int *cells = static_cast<int *>(omp_target_alloc(1000 * sizeof(int), device));
  for_all(1000, [=](int i) { cells[i] = i; });
  for_teams(10, [=](int team) {
    int row[100];
    for_threads(100, [&](int i) { row[i] = cells[team * 100 + i]; });
    for_threads(100, [&](int i) { cells[team * 100 + i] = row[99 - i]; });
  });
  omp_target_memcpy(&first, cells, sizeof first, 0, 900 * sizeof(int), omp_get_initial_device(), device);
  omp_target_free(cells, device);
  return first != 999;
}
