// A device copy is folded in place, four values at a time, at a stride that grows with each launch.
#include <cuda_runtime.h>

__global__ void fold(float* data, int stride, int n) {
  long i = (long)(blockIdx.x * blockDim.x + threadIdx.x) * stride * 4;
  if (i >= n) return;
  float s = data[i];
  for (int k = 1; k < 4; ++k)
    if (i + (long)k * stride < n) s += data[i + (long)k * stride];
  data[i] = s;
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) << 24);
  cudaMemcpy(work, in, n * sizeof(float), cudaMemcpyDeviceToDevice);
  for (int stride = 1; stride < n; stride *= 4) fold<<<n / stride / 512 + 1, 128>>>(work, stride, n);
  cudaMemcpy(out, work, sizeof(float), cudaMemcpyDeviceToDevice);
}
