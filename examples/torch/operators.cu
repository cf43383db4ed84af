#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__device__ float leaky(float x); // in libactivation.so

__global__ void apply_leaky(float *values, long count) {
  long i = blockIdx.x * long{blockDim.x} + threadIdx.x;
  if (i < count)
    values[i] = leaky(values[i]);
}

static at::Tensor leaky_copy(const at::Tensor &input) {
  c10::cuda::CUDAGuard guard(input.device());
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  long count = output.numel();
  apply_leaky<<<count / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(output.data_ptr<float>(), count);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return output;
}

TORCH_LIBRARY(activations, library) {
  library.def("leaky(Tensor input) -> Tensor");
  library.impl("leaky", c10::DispatchKey::CUDA, leaky_copy);
}
