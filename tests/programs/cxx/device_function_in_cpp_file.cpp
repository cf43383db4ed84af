// Under -cuda, nvc++ takes __host__ __device__ in a .cpp file, and OpenACC code calls the function.
// flags: --nvhpc -acc -cuda -O2
__host__ __device__ inline int cube(int x) {
  return x * x * x;
}
static_assert(cudaSuccess == 0, "cuda_runtime.h is included");
int main() {
  int r[4];
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = cube(i);
  return r[3] != 27;
}
