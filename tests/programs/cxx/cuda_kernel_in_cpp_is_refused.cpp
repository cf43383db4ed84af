// A CUDA kernel in a C++ source is refused at its line, with the fix.
// flags: -acc -cuda -O2
// refused with: move this to a .cu file
__global__ void fill(int *a) {
  a[threadIdx.x] = 1;
}
int main() {
  fill<<<1, 1>>>(nullptr);
}
