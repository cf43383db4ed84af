// A library of device functions, which any number of extensions can share.
__device__ float slope = 0.1F;

__device__ float leaky(float x) {
  return x > 0 ? x : slope * x;
}
