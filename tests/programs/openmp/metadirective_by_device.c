// A metadirective in a region takes the directive that is meant for a GPU, and outside it the host's.
// flags: -mp=gpu -O2
// needs: GCC 15
#include <omp.h>

int main(void) {
  int teams[6], threads = 0;
  // clang-format off
#pragma omp target map(from : teams)
#pragma omp metadirective when(device = {arch("nvptx")} : teams distribute num_teams(3)) otherwise(parallel for)
  for (int i = 0; i < 6; i++)
    teams[i] = omp_get_num_teams();
#pragma omp metadirective when(device = {kind(nohost)} : parallel num_threads(3)) \
    when(device = {kind(host)} : parallel num_threads(2))
  // clang-format on
  {
#pragma omp atomic
    threads++;
  }
  return teams[5] != 3 || threads != 2;
}
