// Threads scan runs of 128 in place in a copy, and the host scans the run ends that a 2D copy fetches.
#include <cuda_runtime.h>
#include <vector>

__global__ void runs(float* data) {
  float* run = data + (blockIdx.x * blockDim.x + threadIdx.x) * 128;
  for (int k = 1; k < 128; ++k) run[k] += run[k - 1];
}

__global__ void lift(float* data, const float* offsets) {
  data[blockIdx.x * 128 + threadIdx.x] += offsets[blockIdx.x];
}

void solve(const float* in, float* out, int n) {
  static float* offsets;
  static std::vector<float> host(131072);
  if (!offsets) cudaMalloc(&offsets, 131072 * sizeof(float));
  int count = n / 128;
  cudaMemcpy(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice);
  runs<<<count / 128, 128>>>(out);
  cudaMemcpy2D(offsets, 4, out + 127, 512, 4, count, cudaMemcpyDeviceToDevice);
  cudaMemcpy(host.data(), offsets, count * sizeof(float), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (int k = 0; k < count; ++k) {
    float end = host[k];
    host[k] = (float)sum;
    sum += end;
  }
  cudaMemcpy(offsets, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  lift<<<count, 128>>>(out, offsets);
}
