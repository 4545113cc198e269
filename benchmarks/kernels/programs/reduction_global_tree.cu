// A first attempt: blocks fold a copy of the input in global memory, with a doubling stride, level by level.
#include <cuda_runtime.h>

__global__ void foldInPlace(float* data, float* sums, int n) {
  int start = blockIdx.x * blockDim.x;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    int index = 2 * stride * threadIdx.x;
    if (index < blockDim.x && start + index + stride < n) data[start + index] += data[start + index + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = data[start];
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) * (16777216 + 65536));
  cudaMemcpy(work, in, sizeof(float) * n, cudaMemcpyDeviceToDevice);
  float* level = work;
  while (n > 1) {
    int blocks = (n + 511) / 512;
    foldInPlace<<<blocks, 512>>>(level, blocks == 1 ? out : level + n, n);
    level += n;
    n = blocks;
  }
}
