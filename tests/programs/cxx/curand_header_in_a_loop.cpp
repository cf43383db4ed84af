// nvc++ -cuda lets an OpenACC loop call the device generators of curand_kernel.h.
// flags: -acc -O2 -cuda
// needs: a GPU
#include <cmath>
#include <curand_kernel.h>
int main() {
  double mean = 0;
#pragma acc parallel loop reduction(+:mean)
  for (int i = 0; i < 10000; i++) {
    curandState state;
    curand_init(7, i, 0, &state);
    mean += curand_uniform(&state) / 10000;
  }
  return std::fabs(mean - 0.5) > 0.02;
}
