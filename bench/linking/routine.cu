/* In a file of its own, which gpuld puts in another library and nvcc links statically. */
__device__ double add_scaled(double x, double y, double scale) {
  return x + scale * y;
}
